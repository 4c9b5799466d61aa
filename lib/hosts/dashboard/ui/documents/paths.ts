import { DOCUMENT_FOLDERS } from '../../../../documents/names.ts';

/** Whether the Documents view can open the file. */
export function isDocument(path: string): boolean {
  const folder = /^([^/]+)\/[^/]+\.md$/i.exec(path)?.[1];
  return folder !== undefined && DOCUMENT_FOLDERS.includes(folder);
}
