import { build } from 'esbuild';

/** Builds the dashboard's page into `folder`, and returns the files that went into it. */
export async function buildDashboard(folder: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg', 'reference/russian.json'].map(
      (file) => `lib/hosts/dashboard/ui/${file}`,
    ),
    outdir: folder,
    loader: { '.html': 'copy', '.svg': 'copy', '.json': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    charset: 'utf8',
    // The Markdown parser's build for browsers decodes entities through innerHTML. Its build for workers has a table.
    conditions: ['worker'],
    mainFields: ['module', 'main'],
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}
