/** The shells differ in whether they hand their place to the last command that they are given. */
export type ShellDialect = 'dash' | 'bash' | 'ash';
