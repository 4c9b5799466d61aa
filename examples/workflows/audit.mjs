// Look for bugs in a part of the code, and fix those that you choose

/** @type {import('lemnos').WorkflowFunction} */
export default async function audit({ text, z, ask, askPerson, orch }) {
  const { bugs } = await ask('find', {
    role: 'reviewer',
    prompt: `Find at most five real bugs in ${text || 'this project'}. Give only those that a test can show.`,
    reply: z.object({ bugs: z.array(z.object({ file: z.string(), problem: z.string() })).max(5) }),
  });

  const lines = [];
  for (const [index, { file, problem }] of bugs.entries()) {
    const answer = await askPerson(`choose ${index + 1}`, `Fix this? ${file}: ${problem}`, ['Yes', 'No']);
    if (/^no?$/i.test(answer)) {
      lines.push(`- Left: ${problem}`);
      continue;
    }
    const { passed } = await orch(`fix ${index + 1}`, {
      text: `Fix a bug in ${file}: ${problem} The user adds: ${answer}`,
    });
    lines.push(`- ${passed ? 'Fixed' : 'Not fixed'}: ${problem}`);
  }
  return { report: lines.join('\n') || 'No bug was found.', passed: !lines.some((line) => line.startsWith('- Not')) };
}
