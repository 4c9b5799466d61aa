/** One line of `lemnos doctor`. */
export interface Finding {
  level: 'ok' | 'warning' | 'error';
  message: string;
}

export const ok = (message: string): Finding[] => [{ level: 'ok', message }];
export const warning = (message: string): Finding[] => [{ level: 'warning', message }];
