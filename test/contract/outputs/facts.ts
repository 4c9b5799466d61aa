/** Fields that hold a fixed word, a name or an amount, which a program may compare. Other text is for people. */
const COMPARED =
  /\.(?:(?:ticket_)?id|ticket|outcome|status|state|stage|kind|change|code|workflow|gate|step|role|key|score|\w+Usd|cost_usd)$/;
const RUN_ID = /^\d{8}-\d{6}-/;

/** What a program may rely on in an output, one fact a line: each field's type, or its value where that is fixed. */
export function factsOf(path: string, value: unknown): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => factsOf(`${path}[]`, item))];
  if (value && typeof value === 'object')
    return Object.entries(value).flatMap(([key, field]) => factsOf(`${path}.${key}`, field));
  const isFixed = value === null || typeof value === 'boolean' || (COMPARED.test(path) && !RUN_ID.test(String(value)));
  return [isFixed ? `${path} = ${JSON.stringify(value)}` : `${path}: ${typeof value}`];
}
