import { render } from 'preact';
import { App } from './app.tsx';
import { listenForChanges } from './core/live.ts';

listenForChanges();
render(<App />, document.body);
