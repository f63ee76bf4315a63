/** The shells differ in whether they exec the last command that they are given. */
export type ShellDialect = 'dash' | 'bash' | 'ash';
