const FOLDERS =
  /(?:^|\/)(?:node_modules|vendor|\.?venv|dist|build|target|coverage|htmlcov|__pycache__|[^/]*\.egg-info|\.(?:\w*_?cache|[tn]ox|nyc_output|gradle|next|turbo|yarn))\//;
const FILES = /(?:^|\/)(?:\.coverage|\.DS_Store)$|\.(?:log|pyc|tsbuildinfo|o|class)$/;

/** Whether a path that git does not track has a name that package managers, compilers and test runners use. */
export function looksGenerated(path: string): boolean {
  return FOLDERS.test(path) || FILES.test(path);
}
