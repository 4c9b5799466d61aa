import { basename } from 'node:path';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import { pendingPermissions } from '../fleet/job/permissions.ts';
import { isLive, listJobRecords } from '../fleet/job/records.ts';
import { homeOf } from '../fleet/repository.ts';
import { isRunning, runIds } from '../runs/history.ts';
import { openStore } from '../tickets/store.ts';
import { projectsBeside } from './live-tickets.ts';

export function projectSummary(project: Project) {
  const { root } = project;
  const home = homeOf(project);
  const { taskNames, featureNames } = new Documents(root);
  return {
    name: basename(root),
    ...projectsBeside(openStore(project)),
    documents: taskNames.length + featureNames.length,
    running: runIds(root).filter((id) => isRunning(root, id)).length,
    jobs: listJobRecords(home).filter(isLive).length,
    permissions: pendingPermissions(home),
  };
}
