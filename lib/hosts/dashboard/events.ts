import type { Handler } from 'hono';
import { type SSEStreamingApi, streamSSE } from 'hono/streaming';
import { ChangeWatcher, type Topic } from '../../queries/changes.ts';

/**
 * Streams server-sent events that name what changed. One watcher serves all pages, and runs only while a page is open.
 */
export function changeStream(directory: string, warn: (message: string) => void): Handler {
  const streams = new Set<SSEStreamingApi>();
  let watcher: Promise<ChangeWatcher> | undefined;
  const broadcast = (topics: Topic[]) => {
    for (const stream of streams) stream.writeSSE({ event: 'change', data: JSON.stringify(topics) });
  };

  return (c) =>
    streamSSE(c, async (stream) => {
      const closed = new Promise<void>((resolve) => stream.onAbort(resolve));
      streams.add(stream);
      watcher ??= ChangeWatcher.start(directory, broadcast, warn);
      const started = await watcher;
      // A client reloads on this event, and every change after it is reported.
      await stream.writeSSE({ event: 'ready', data: '{}' });
      await closed;
      streams.delete(stream);
      if (streams.size > 0) return;
      watcher = undefined;
      await started.close();
    });
}
