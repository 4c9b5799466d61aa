import type { ModelRef } from './protocol.ts';

export function formatModel({ providerID, id, variant }: ModelRef): string {
  return `${providerID}/${id}${variant && variant !== 'default' ? `#${variant}` : ''}`;
}

export function parseModel(name: string): ModelRef {
  const [, providerID = '', id = '', variant] = /^([^/]*)\/([^#]*)(?:#(.*))?$/.exec(name) ?? [];
  return { providerID, id, variant };
}

/** A whole `provider/model`, and neither a word from one nor another engine's. */
export function isOpencodeModel(name: string): boolean {
  return /^[^/:\s]+\/\S+$/.test(name);
}
