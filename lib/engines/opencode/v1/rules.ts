import type { Rule } from '../protocol.ts';

export interface V1Rule {
  permission: string;
  pattern: string;
  action: Rule['effect'];
}

export function fromV1Rule({ permission, pattern, action }: V1Rule): Rule {
  return { action: permission === 'bash' ? 'shell' : permission, resource: pattern, effect: action };
}

export function toV1Rule({ action, resource, effect }: Rule): V1Rule {
  return { permission: action === 'shell' ? 'bash' : action, pattern: resource, action: effect };
}
