import * as replies from './replies.ts';

export const TASK_PATH = '.task/0010-user-login.md';
export const PLAN_PATH = '.plan/0010-user-login.md';
export const ARCHITECTURE_PATH = '.plan/arch_0010-user-login.md';

export const taskFile = (title: string, rest = '') =>
  `# Task: ${title}\n\n## Problem Statement\n\n${title} is missing.\n\n## Requirements\n\n- ${title} works\n\n## Expected Outcome\n\nDone.\n${rest}`;

export const withTask = { [TASK_PATH]: taskFile('User login') };
export const withPlan = { ...withTask, [PLAN_PATH]: replies.plan() };
export const withFeature = {
  '.feature/100-accounts.md': '# Feature: Accounts\n\n## Requirements\n\n- People can sign up\n',
  '.feature/arch_100.md': replies.featureArchitecture(),
};
