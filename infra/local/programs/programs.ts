/** Paths of the programs that a lab runs. */
export interface Programs {
  readonly etcd: string;
  readonly apiServer: string;
  readonly controllerManager: string;
  readonly scheduler: string;
  readonly kubectl: string;
}

export type Program = keyof Programs;

export const FILE_NAMES: Readonly<Record<Program, string>> = {
  etcd: 'etcd',
  apiServer: 'kube-apiserver',
  controllerManager: 'kube-controller-manager',
  scheduler: 'kube-scheduler',
  kubectl: 'kubectl',
};

export const PROGRAMS = Object.keys(FILE_NAMES) as Program[];

/** The release that we install, and the oldest that we accept. */
export const KUBERNETES_MINOR = '1.34';

/** What conda-forge ships, and so the oldest that the lab is tested on. */
export const OLDEST_ETCD = '3.4.16';

export interface Installation {
  /** The cache folder. */
  readonly dir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly onProgress: (message: string) => void;
}

/** Somewhere to get programs from. */
export interface Source {
  readonly name: string;
  /** The program's path, if an earlier installation of it ran to its end. */
  cached(dir: string, program: Program): string | undefined;
  /** Throws with the reason if this source cannot serve. */
  install(installation: Installation, programs: readonly Program[]): Promise<void>;
}
