import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

/** How a revision changed a document, as a unified diff. It is empty when nothing changed. */
export function documentDiff(path: string, before: string, after: string): string {
  if (before === after) return '';
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, '', '', options);
}
