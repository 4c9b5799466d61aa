const TOOL_FOLDERS =
  /(?:^|\/)(?:node_modules|\.?venv|htmlcov|__pycache__|[^/]*\.egg-info|\.(?:\w*_?cache|[tn]ox|nyc_output|gradle|next|turbo|yarn))\//;
const TOOL_FILES = /(?:^|\/)(?:\.coverage|\.DS_Store)$|\.(?:pyc|tsbuildinfo|o|class)$/;
/** Usual names for output, which people also give to their own files, as in `src/build/` or `test/fixtures/a.log`. */
const OUTPUT = /(?:^|\/)(?:vendor|dist|build|target|coverage)\/|\.log$/;
const SOURCE_FOLDER = /(?:^|\/)(?:src|lib|scripts|tests?|__tests__|spec|fixtures|testdata)(?:\/|$)/;

/** Whether a path has a name that only package managers, compilers and test runners use. */
export function isToolOutput(path: string): boolean {
  return TOOL_FOLDERS.test(path) || TOOL_FILES.test(path);
}

/** Whether a path that git does not track is more likely to be a tool's output than a person's file. */
export function looksGenerated(path: string): boolean {
  const output = OUTPUT.exec(path);
  return isToolOutput(path) || (output !== null && !SOURCE_FOLDER.test(path.slice(0, output.index)));
}
