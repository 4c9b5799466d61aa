import * as z from 'zod';

/** Inputs that the C++ and graphics tools share. */

export const path = (description: string) => z.string().min(1).describe(description);

export const words = (description: string) => z.array(z.string()).default([]).describe(description);

export const timeout = (usual: number, most: number) =>
  z.number().positive().max(most).default(usual).describe('seconds after which the program is ended');

export const launch = {
  binary: path('the program to run'),
  args: words('its arguments'),
  cwd: path('its working directory').default('.'),
};
