/** Told what a long piece of work is doing now. */
export type Progress = (activity: string) => void;
