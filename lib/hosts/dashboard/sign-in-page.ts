import { createHash } from 'node:crypto';

// The style is inline, because no file is served to someone who has not signed in.
const STYLE = `:root { color-scheme: light dark; font: 14px/1.5 Inter, system-ui, sans-serif; }
body { display: grid; place-items: center; min-height: 90vh; background: light-dark(#f7f7f8, #0e0f12); }
form { display: grid; gap: 12px; width: 320px; }
h1, p { margin: 0; }
label { opacity: 0.7; }
p { color: light-dark(#c92a2a, #ff8785); }
input, button { font: inherit; padding: 8px 10px; border: 1px solid #8885; border-radius: 6px; }
button { background: #5156d6; color: white; font-weight: 600; }`;

export const SIGN_IN_STYLE_HASH = `'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;

const WORDS = {
  en: {
    hint: 'Open the link that <code>lemnos dashboard</code> printed, or enter its token or your password.',
    wrong: 'That is not the current token or password.',
    lockedOut: 'There were too many wrong passwords. Wait a minute.',
    submit: 'Sign in',
  },
  ru: {
    hint: 'Откройте ссылку, которую вывела команда <code>lemnos dashboard</code>, или введите токен либо пароль.',
    wrong: 'Токен или пароль не подходит.',
    lockedOut: 'Слишком много неверных паролей. Подождите минуту.',
    submit: 'Войти',
  },
};

export type SignInProblem = 'wrong' | 'lockedOut';

/** The form has no action, so that the browser keeps the part of the address that names the view. */
export function signInPage(acceptLanguage: string | undefined, problem?: SignInProblem): string {
  const language = acceptLanguage?.startsWith('ru') ? 'ru' : 'en';
  const { hint, submit } = WORDS[language];
  return `<!doctype html>
<html lang="${language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lemnos</title>
<style>${STYLE}</style>
<form method="post">
  <h1>Lemnos</h1>
  <label for="secret">${hint}</label>
  <input id="secret" name="secret" type="password" autocomplete="current-password" autofocus required>
  ${problem ? `<p role="alert">${WORDS[language][problem]}</p>` : ''}
  <button>${submit}</button>
</form>
</html>`;
}
