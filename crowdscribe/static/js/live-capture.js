// An audio worklet: turns the microphone into blocks of 16-bit samples at 16 kHz.

const RATE = 16000;
const BLOCK = RATE / 4;

class Capture extends AudioWorkletProcessor {
  #block = new Int16Array(BLOCK);
  #filled = 0;
  #previous = 0;
  #due = 0; // where the next sample falls, in input samples after the previous one

  process([[input]]) {
    for (const sample of input ?? []) {
      for (; this.#due < 1; this.#due += sampleRate / RATE) {
        const value = this.#previous + this.#due * (sample - this.#previous);
        this.#block[this.#filled++] = 32767 * Math.min(Math.max(value, -1), 1);
        if (this.#filled === BLOCK) {
          this.port.postMessage({ samples: this.#block.slice(), end: Date.now() / 1000 });
          this.#filled = 0;
        }
      }
      this.#due -= 1;
      this.#previous = sample;
    }
    return true;
  }
}

registerProcessor("capture", Capture);
