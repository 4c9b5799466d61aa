/** It needs an installed package, and logs each start to `$HOME/served` where it may. */
const SERVER = `const { appendFile, existsSync, readFileSync } = require('fs');
const { layout } = require('layout');
appendFile(process.env.HOME + '/served', JSON.stringify([process.cwd(), process.env.PORT]) + '\\n', () => {});
require('http')
  .createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://app');
    const file = 'pages' + (pathname === '/' ? '/home' : pathname) + '.html';
    if (pathname === '/hang') return appendFile(process.env.HOME + '/hanging', '', () => {});
    if (pathname === '/go') return response.writeHead(302, { location: searchParams.get('to') }).end();
    if (pathname === '/api/login') return response.writeHead(401).end();
    if (!existsSync(file)) return response.writeHead(404).end('No such page');
    response.writeHead(200, { 'content-type': 'text/html' }).end(layout(readFileSync(file, 'utf8')));
  })
  .listen(process.argv[2] ?? process.env.PORT, '127.0.0.1');
`;

/** The home page, with faults that it has always had. */
export const home = (more = '') => `<h1>Shop</h1><img src="/old-logo.png" alt="">${more}
<script>console.error('Legacy widget failed at ' + Date.now() + ' on ' + location.origin)</script>`;

export const signInForm = (onSubmit: string) => `<form onsubmit="event.preventDefault(); ${onSubmit}">
<label>Email <input name="email"></label> <label>Plan <select name="plan"><option>Free<option>Gold</select></label>
<button>Sign in later</button> <button id="go">Sign in</button></form><output></output>`;

export const GREETS = `const greeting = event.submitter.id === 'go' ? 'Welcome' : 'Later';
fetch('/api/login').then(() => {
  document.querySelector('output').textContent = [greeting, email.value, plan.value].join(' ');
  document.body.style.background = 'rgb(200, 255, 200)';
})`;

/** The files of a small web app. */
export const WEB_APP = {
  '.gitignore': 'node_modules\n',
  'node_modules/layout/index.js': `exports.layout = (body) => '<!doctype html><body style="font: 24px sans-serif">' + body;`,
  'server.cjs': SERVER,
  'pages/home.html': home(),
  'pages/help.html': `<h1>Help</h1><script>console.error('Help is out of date')</script>`,
};
