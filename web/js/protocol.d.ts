// The contract between these scripts and the Go module in wasm/.

/** What the module offers. Each app is known by the number that mount returns. */
export interface Exports {
  call(method: string, argumentJSON: string, log: { data: Uint8Array; unit: string } | undefined): string;
  /** api.PredictPacked, from and into the exchange, a stretch of mem. It takes and returns a length; 0 is a failure. */
  predict(bytes: number): number;
  exchangeAddress(): number;
  exchangeSize(): number;
  mem: WebAssembly.Memory;
  mount(host: Host, options: Options): number;
  send(app: number, event: AppEvent): Frame;
  unmount(app: number): void;
}

/** ui.Options. */
export interface Options {
  link: string;
  attributes?: string;
  site: string;
  embedded: boolean;
  framed?: boolean;
  notice?: string;
}

/** ui.Event. */
export interface AppEvent {
  action: string;
  arg?: string;
  name?: string;
  value?: string;
  key?: string;
  continues?: boolean;
  files?: { path: string; size: number }[];
}

/** ui.Frame. */
export interface Frame {
  html: string;
  link: string;
  push: boolean;
  title: string;
  outcome: string;
  more: boolean;
  waiting: boolean;
}

/** ui.Host. Every failure is a thrown or rejected Error. */
export interface Host {
  load(key: string): string;
  store(key: string, value: string): void;
  download(name: string, mediaType: string, data: Uint8Array<ArrayBuffer>): void;
  open(url: string): void;
  copy(text: string): Promise<void>;
  fetch(url: string, maxBytes: number): Promise<{ status: number; body: Uint8Array }>;
  /** Files of the latest drop, end to end. */
  join(indexes: number[]): Blob;
  wake(): void;
}
