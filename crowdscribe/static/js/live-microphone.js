// Sends the host's microphone. The last minute is kept, to send again after a drop or a restart.

const RATE = 16000;
const KEPT_BLOCKS = 240;
const MOST_DRIFT = 0.4; // seconds between the count of samples and the clock

export class Microphone {
  #socket;
  #kept = [];
  #next = 0;
  #stream;
  #context;

  constructor(socket) {
    this.#socket = socket;
  }

  async start(worklet, showLevel) {
    this.#stream = await navigator.mediaDevices.getUserMedia({
      audio: { channelCount: 1, echoCancellation: false, noiseSuppression: false },
    });
    const context = (this.#context = new AudioContext());
    await context.audioWorklet.addModule(worklet);
    const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const capture = new AudioWorkletNode(context, "capture", options);
    const lowPass = () => new BiquadFilterNode(context, { type: "lowpass", frequency: 7400 });
    context.createMediaStreamSource(this.#stream).connect(lowPass()).connect(lowPass()).connect(capture);
    capture.port.onmessage = ({ data: { samples, end } }) => {
      showLevel(Math.sqrt(samples.reduce((peak, sample) => Math.max(peak, sample), 0) / 32768));
      if (this.#socket.began) this.#send(samples, end);
    };
  }

  stop() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#context?.close();
    this.#stream = this.#context = null;
  }

  sendAgain(after) {
    for (const { end, frame } of this.#kept) if (end > after) this.#socket.send(frame);
  }

  #send(samples, end) {
    const length = samples.length / RATE;
    const byClock = this.#socket.serverTime(end) - length;
    const start = Math.abs(byClock - this.#next) > MOST_DRIFT ? byClock : this.#next;
    const frame = new ArrayBuffer(8 + samples.byteLength);
    new DataView(frame).setFloat64(0, start, true);
    new Int16Array(frame, 8).set(samples);
    this.#next = start + length;
    this.#kept = [...this.#kept.slice(1 - KEPT_BLOCKS), { end: this.#next, frame }];
    if (this.#socket.ready) this.#socket.send(frame);
  }
}
