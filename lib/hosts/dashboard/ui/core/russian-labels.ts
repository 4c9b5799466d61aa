/** The fixed labels that journals and reports hold as English text. Each `*` stands for a value, which is kept. */
const LABELS: Record<string, string> = {
  // Steps
  task: 'задача',
  feature: 'фича',
  research: 'исследование',
  'feature-architecture': 'архитектура фичи',
  'revise-task': 'правка задачи',
  'revise-feature': 'правка фичи',
  'revise-architecture': 'правка архитектуры',
  decompose: 'декомпозиция',
  architecture: 'архитектура',
  plan: 'план',
  'review-plan': 'ревью плана',
  'refine-architecture': 'доработка архитектуры',
  'refine-plan': 'доработка плана',
  implement: 'реализация',
  fix: 'исправление',
  'review-code': 'ревью кода',
  'review-changes': 'ревью изменений',
  stage: 'этап',
  'review-stage': 'ревью этапа',
  'resolve-conflict': 'разрешение конфликта',
  replan: 'новый план',
  doctor: 'диагностика',
  delegate: 'поручение',
  bare: 'агент без Lemnos',
  'round *': 'раунд $1',

  // A reviewer's lens
  code: 'код',
  conventions: 'соглашения',
  correctness: 'корректность',
  performance: 'производительность',
  scope: 'рамки задачи',
  security: 'безопасность',
  tests: 'тесты',

  // What a run does between its turns
  starting: 'начало',
  checks: 'проверки',
  'browser review': 'проверка в браузере',
  'running the old tests on the new source': 'старые тесты на новом коде',
  'running the tests without the change': 'тесты без изменения',
  'looking for untested changes': 'поиск изменений без тестов',
  'merge queue': 'очередь слияния',
  'trying the cases': 'проба примеров',
  'trying the checks in a fresh worktree': 'проба проверок в чистой рабочей копии',
  'trying the checks on a worker, once there is one': 'проба проверок на воркере, когда он появится',
  'waiting for a worker': 'ожидание воркера',
  'waiting * s for the provider': 'ожидание провайдера: $1 с',
  'waiting until * for the provider': 'ожидание провайдера до $1',
  '*/* landed': 'влито $1 из $2',
  '* of 1 attempt': 'попыток: $1 из 1',
  '* of * attempts': 'попыток: $1 из $2',

  // What a fleet or a review is about
  "*'s tickets": 'Тикеты проекта $1',
  changes: 'Незакоммиченные изменения',
  staged: 'Изменения в индексе',
  branch: 'Коммиты ветки',

  // An approval
  '"*" is marked as high risk. May the fleet work on it?':
    'У тикета «$1» высокий риск. Можно ли флоту взять его в работу?',
  Approve: 'Одобрить',
  Decline: 'Отклонить',

  // An eval's report
  solved: 'решено',
  'not solved': 'не решено',
  'not run': 'не запускалось',
  'Not every attempt has finished. Only those that have are counted.':
    'Не все попытки завершились. Учтены только завершённые.',
  'The intervals overlap, so any difference between the arms may be chance.':
    'Интервалы пересекаются, поэтому разница между вариантами может быть случайной.',
};

/** A label such as `review-code, round 2`, part by part. What is not ours, as a project's own step, stays as it is. */
export function russianLabel(label: string): string {
  return (
    translated(label) ??
    label
      .split(', ')
      .map((part) => translated(part) ?? part)
      .join(', ')
  );
}

const PATTERNS = Object.entries(LABELS).flatMap(([english, russian]) =>
  english.includes('*')
    ? { pattern: new RegExp(`^${english.replace(/[.?]/g, '\\$&').replaceAll('*', '(.+)')}$`), russian }
    : [],
);

function translated(text: string): string | undefined {
  if (Object.hasOwn(LABELS, text)) return LABELS[text];
  const found = PATTERNS.find(({ pattern }) => pattern.test(text));
  return found && text.replace(found.pattern, found.russian);
}
