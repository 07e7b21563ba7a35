// Plays blocks of sound as they arrive.

const RATE = 16000;
const CUSHION = 0.12; // seconds, against blocks that come unevenly
const MOST_BEHIND = 1;

export class Player {
  #context;
  #gain;
  #next = 0;

  // A browser allows this only after a click or a key.
  start() {
    this.#context ??= new AudioContext({ sampleRate: RATE });
    this.#gain ??= new GainNode(this.#context);
    this.#gain.connect(this.#context.destination);
    this.#context.resume();
  }

  stop() {
    this.#context?.suspend();
  }

  setVolume(volume) {
    this.#gain?.gain.setTargetAtTime(volume, this.#context.currentTime, 0.05);
  }

  play(samples) {
    const context = this.#context;
    if (context?.state !== "running" || this.#next > context.currentTime + MOST_BEHIND) return;
    const buffer = context.createBuffer(1, samples.length, RATE);
    buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(this.#gain);
    if (this.#next < context.currentTime) this.#next = context.currentTime + CUSHION;
    source.start(this.#next);
    this.#next += buffer.duration;
  }
}
