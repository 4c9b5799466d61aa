import type { Delivery } from '../runs/events.ts';
import type { Run } from '../runs/run.ts';

export interface Workflow<Input = unknown> {
  /** Its CLI command, and its name in journals. */
  name: string;
  /** Only one at a time may run in a working tree. */
  editsTree?: boolean;
  run(run: Run, input: Input): Promise<Delivery>;
}
