import { existsSync } from 'node:fs';

// Without the system's copy the template would download one. No program has this name, so `lacks` reports it.
const googleTest = existsSync('/usr/include/gtest/gtest.h') ? [] : ['libgtest-dev'];

/** For `lacks`: what it takes to build the template. */
export const TEMPLATE_NEEDS = ['cmake', 'make', 'g++', ...googleTest];
