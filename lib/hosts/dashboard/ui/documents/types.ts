import type { Output } from '../core/api.ts';

type DocumentList = Output<'ui_documents'>;
export type Task = DocumentList['tasks'][number];
export type Entry = Task | DocumentList['features'][number];
