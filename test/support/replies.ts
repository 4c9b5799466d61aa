// Valid replies for each step, for scripted agents and models to give.

const sections = (title: string, names: string[], text: string) =>
  [`# ${title}`, ...names.map((name) => `## ${name}\n\n${text}`)].join('\n\n');

export const task = (fields: object = {}) =>
  JSON.stringify({
    title: 'User login',
    problem: 'Nobody can log in.',
    requirements: ['A user can log in', 'A wrong password is refused'],
    outcome: 'Users log in.',
    ...fields,
  });

export const architecture = (text = 'One module.') =>
  sections(
    'Architecture',
    [
      'Context Analysis',
      'Technology Recommendations',
      'System Architecture',
      'Integration Patterns',
      'Implementation Guidance',
    ],
    text,
  );

export const plan = (text = 'Add login.js.', items = ['[ ] Write login', '[ ] Test login']) =>
  `${sections(
    'Plan',
    [
      'Implementation Overview',
      'Component Details',
      'Data Structures',
      'API Design',
      'Testing Strategy',
      'Development Phases',
    ],
    text,
  )}\n\n## Progress Checklist\n\n${items.map((item) => `- ${item}`).join('\n')}\n`;

export const planReview = (score = 95, issues: object[] = []) =>
  JSON.stringify({ scores: { feasibility: score, alignment: score, completeness: score, integration: score }, issues });

export const codeReview = (score = 95, issues: object[] = [], completed: string[] = [], answers: object = {}) =>
  JSON.stringify({
    scores: { compliance: score, adherence: score, quality: score, safety: score, tests: score },
    issues,
    completed,
    ...answers,
  });

export const feature = (fields: object = {}) =>
  JSON.stringify({
    title: 'Accounts',
    problem: 'There are no accounts.',
    description: 'People can sign up and log in.',
    requirements: ['People can sign up', 'People can log in'],
    ...fields,
  });

export const research = () =>
  sections(
    'Research',
    ['Research Findings', 'Options Considered', 'Deep Dive Analysis', 'References'],
    'Sessions beat tokens here.',
  );

export const featureArchitecture = () =>
  sections(
    'Architecture of accounts',
    [
      'Key Architectural Decisions',
      'Technology Stack',
      'System Components',
      'Integration Strategy',
      'Critical Constraints',
      'Decomposition Guidance',
    ],
    'Keep sessions in memory.',
  );

export const proposedTask = (title: string, fields: object = {}) => ({
  title,
  problem: `${title} is missing.`,
  description: `Build ${title}.`,
  requirements: [`${title} works`],
  outcome: `${title} is there.`,
  phase: 1,
  priority: 'medium',
  risk: 'low',
  files: [],
  dependsOn: [],
  ...fields,
});

export const decomposition = (
  tasks = [proposedTask('Sign up'), proposedTask('Log in', { phase: 2, dependsOn: ['Sign up'] })],
) => JSON.stringify({ tasks });

export const verdict = (word = 'PASS', reason = 'It holds.') => JSON.stringify({ verdict: word, reason });
