import type { Handler } from 'hono';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { ChangeWatcher, type Topic } from '../../queries/changes.ts';

/** Server-sent events that name what changed. One watcher serves every page, and runs only while there is one. */
export function changeStream(directory: string): Handler {
  const streams = new Set<SSEStreamingApi>();
  let watcher: Promise<ChangeWatcher> | undefined;
  const tellAll = (topics: Topic[]) => {
    for (const stream of streams) stream.writeSSE({ event: 'change', data: JSON.stringify(topics) });
  };

  return (c) =>
    streamSSE(c, async (stream) => {
      const closed = new Promise<void>((resolve) => stream.onAbort(resolve));
      streams.add(stream);
      watcher ??= ChangeWatcher.start(directory, tellAll);
      const started = await watcher;
      // Whatever a client reads after this, it will hear of the changes to.
      await stream.writeSSE({ event: 'ready', data: '{}' });
      await closed;
      streams.delete(stream);
      if (streams.size > 0) return;
      watcher = undefined;
      started.close();
    });
}
