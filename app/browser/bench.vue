<template>
  <div class="bench" :class="[lesson.kind, { told: lesson.prediction }]">
    <header>
      <h1>{{ lesson.title }}</h1>
      <p>{{ lesson.watch }}</p>
    </header>

    <aside>
      <fieldset v-if="lesson.prediction" class="prediction">
        <legend>{{ lesson.prediction.question }}</legend>
        <button v-for="(text, k) in lesson.prediction.choices" :aria-pressed="String(guess === k)"
                :class="{ chosen: guess === k }" :disabled="isAnswered" @click="guess = k">{{ text }}</button>
        <p v-if="guess !== null && !isAnswered">Now press Play, and see.</p>
        <template v-if="isAnswered">
          <p class="outcome" role="status">
            <b>{{ guess === lesson.prediction.right ? "As you predicted." : "It is otherwise." }}</b>
            {{ lesson.prediction.outcome }}
          </p>
          <p><b>Try this.</b> {{ lesson.prediction.try_this }}</p>
        </template>
      </fieldset>

      <label v-for="control in lesson.controls" v-show="control.reach || !isIdle(control)" :key="control.name" :class="{ idle: isIdle(control), slider: control.reach }">
        <span>{{ control.label }}</span>
        <b v-if="control.reach" class="value" aria-hidden="true">{{ settings[control.name] }}</b>
        <input v-if="control.reach" type="range" :min="control.reach[0]" :max="control.reach[1]" :step="control.reach[2]"
               :value="settings[control.name]" :disabled="isIdle(control)" @input="move(control, +$event.target.value)">
        <select v-else-if="control.name !== 'seed'" :value="settings[control.name]" :disabled="isIdle(control)"
                @change="move(control, $event.target.value)">
          <option v-for="(text, value) in control.options" :value="value">{{ text }}</option>
        </select>
        <input v-else inputmode="numeric" :value="settings.seed"
               @input="settings = { ...settings, seed: $event.target.value }" @change="move(control, $event.target.value)">
        <em v-if="isPending(control)">at Reset</em>
        <small v-if="control.hints[settings[control.name]]">{{ control.hints[settings[control.name]] }}</small>
      </label>

      <figure v-if="map" class="plane">
        <figcaption class="count">{{ map.title }}</figcaption>
        <canvas ref="map" tabindex="0" role="application" aria-label="The phase diagram. Arrow keys choose a cell."
                @click="pick" @keydown="roam"></canvas>
        <ul><li v-for="(look, state) in map.data.legend"><i :style="{ background: look[1] }"></i>{{ state }}: {{ look[0] }}</li></ul>
      </figure>
      <template v-if="!lesson.prediction && ['map', 'replay'].includes(lesson.kind)">
        <label class="wide"><span>A result folder of your own</span><input v-model="folder" @change="open"></label>
        <label v-if="lesson.kind === 'replay'"><span>Run</span><input type="number" min="0" v-model.number="run" @change="open"></label>
      </template>
    </aside>

    <section>
      <div v-if="Object.keys(lesson.presets).length" class="row presets">
        <button v-for="(preset, name) in lesson.presets" :class="{ chosen: isAt(preset) }" :aria-pressed="String(isAt(preset))"
                @click="choose(preset)">{{ name }}</button>
      </div>
      <div v-if="lesson.kind !== 'atlas'" class="row">
        <button class="main" :disabled="!canPlay" @click="toggle">{{ isPlaying ? "Pause" : "Play" }}</button>
        <button :disabled="!canPlay || isPlaying" @click="order({ do: 'step', speed: Math.min(speed, 1) })">Step</button>
        <button :class="{ due: lesson.controls.some(isPending) }" @click="reset">Reset</button>
        <label class="speed"><span>Speed</span>
          <select v-model.number="speed">
            <option v-for="(text, k) in speeds" :value="k">{{ text }}</option>
          </select>
        </label>
        <button v-if="frame.rounds_to_read" @click="read(frame.rounds_to_read)">Read what was said</button>
        <b v-if="frame.place">{{ frame.place }}</b>
      </div>
      <p v-if="frame.problem" class="problem" role="alert">{{ frame.problem }}</p>
      <p v-if="isShown" class="status" :aria-live="isPlaying ? 'off' : 'polite'">{{ status }}</p>
      <p v-else-if="lesson.kind === 'map' && !frame.problem" class="status">Choose a cell in the diagram.</p>
      <div class="panels">
        <figure v-for="panel in panels" :key="panel.title" :style="{ flexGrow: panel.width }">
          <figcaption>{{ panel.title }}</figcaption>
          <canvas ref="canvases" role="img" :data-title="panel.title" :aria-label="panel.title + '. ' + status"></canvas>
        </figure>
      </div>
      <template v-if="isShown">
        <dl class="measures"><div v-for="(value, name) in frame.scene.measures"><dt>{{ name }}</dt><dd>{{ value }}</dd></div></dl>
        <div class="ending">
          <p v-if="frame.verdict" class="verdict" role="status">
            {{ frame.verdict[0] }} <button class="link" @click="$refs.figures.showModal()">The figures</button>
          </p>
          <p v-else class="note">{{ frame.scene.note }}</p>
        </div>
        <code v-if="frame.command && !lesson.prediction" class="command" title="This repeats what is shown">{{ frame.command }}</code>
      </template>
    </section>

    <dialog ref="figures" aria-label="The figures behind the verdict">
      <p>{{ frame.verdict && frame.verdict[1] }}</p>
      <p>{{ frame.scene && frame.scene.note }}</p>
      <button class="main" @click="$refs.figures.close()">Close</button>
    </dialog>
    <dialog ref="reading" class="reading" aria-label="What was asked, and what was said">
      <div class="row">
        <label class="speed"><span>Round</span>
          <input type="number" min="1" :max="frame.rounds_to_read" :value="round" @input="read(+$event.target.value)">
        </label>
        <button class="main" @click="$refs.reading.close()">Close</button>
      </div>
      <article v-for="turn in said">
        <h2>{{ turn.who }}</h2>
        <details v-if="turn.messages.length > 1">
          <summary>What came before</summary>
          <p v-for="message in turn.messages.slice(0, -1)"><b>{{ message.role }}:</b> {{ message.content }}</p>
        </details>
        <p><b>Asked:</b> {{ turn.messages[turn.messages.length - 1].content }}</p>
        <p v-for="reply in turn.replies" class="reply"><b>Said:</b> {{ reply }}</p>
      </article>
    </dialog>
  </div>
</template>

<script>
// One order is on its way at a time. Others wait in a queue, in which a later one replaces an earlier of its kind.
module.exports = {
  data: () => ({
    settings: {}, played: {}, frame: {}, map: null, cell: null, folder: "", run: 0,
    speed: 2, isPlaying: false, guess: null, frames: 0, said: [], round: 1,
  }),
  computed: {
    lesson() { return JSON.parse(this.described); },
    isShown() { return !!this.frame.scene && (this.lesson.kind !== "atlas" || this.guess !== null); },
    panels() { return this.isShown ? this.frame.scene.panels : []; },
    status() { return this.frame.scene.status + (this.frame.busy && !this.map ? " Waiting for the model…" : ""); },
    canPlay() { return this.frame.running && !(this.lesson.prediction && this.guess === null); },
    speeds() { return [this.frame.has_exchanges ? "One exchange at a time" : "Very slow", "Slow", "Normal", "Fast"]; },
    isAnswered() { return this.guess !== null && (this.lesson.kind === "atlas" || this.frames >= (this.lesson.speed ? 35 : 4)); },
  },
  async mounted() {
    Object.assign(this, { queue: [], turn: 0, sent: null, speed: this.lesson.speed });
    const { Easel } = await import("/static/assets/painters.js");
    this.easel = new Easel(this.$el);
    this.settings = { ...this.lesson.start, ...Object.values(this.lesson.presets)[0] };
    this.reset();
  },
  destroyed() {
    this.isGone = true;
    clearTimeout(this.timer);
    clearTimeout(this.patience);
    this.easel && this.easel.stop();
  },
  methods: {
    isIdle(control) { return (this.frame.idle || []).includes(control.name); },
    isPending(control) { return String(this.settings[control.name]) !== String(this.played[control.name]); },
    withPreset(preset) {
      const { game, mind, seed } = this.settings;
      return { ...this.lesson.start, ...preset, game, mind, seed };
    },
    isAt(preset) { return Object.entries(this.withPreset(preset)).every(([name, value]) => this.settings[name] === value); },
    choose(preset) {
      this.settings = this.withPreset(preset);
      this.reset();
    },
    move(control, value) {
      this.settings = { ...this.settings, [control.name]: value };
      if (!this.frame.elapsed && !this.isPlaying && !this.lesson.head_start) return this.reset();
      if (!control.is_live) return;
      this.played = { ...this.played, [control.name]: value };
      const waiting = this.queue.find((order) => order.do === "change");
      this.order({ do: "change", settings: { ...(waiting && waiting.settings), [control.name]: value } });
    },
    reset(how) {
      if (this.lesson.head_start) this.settings = { ...this.lesson.start };
      this.played = this.settings;
      this.isPlaying = false;
      this.queue = this.queue.filter((order) => order.do === "open");
      const { settings, folder, cell } = this;
      this.order({ do: how === "open" ? how : "reset", settings, folder, cell, number: Math.max(0, Math.round(this.run || 0)) });
    },
    open() {
      this.cell = this.map = null;
      this.reset("open");
    },
    pick(event) { this.visit(this.easel.cellAt(event)); },
    roam(event) {
      const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
      if (!way) return;
      event.preventDefault();
      const { axes } = this.map.data;
      const from = this.cell || axes.map((axis) => axis.length >> 1);
      this.visit(from.map((place, k) => Math.min(Math.max(place + way[k], 0), axes[k].length - 1)));
    },
    visit(cell) {
      if (!cell) return;
      this.cell = cell;
      this.reset();
      this.$el.querySelector("section").scrollIntoView({ block: "nearest" });
    },
    read(round) {
      this.isPlaying = false;
      this.round = round;
      this.order({ do: "read", number: Math.round(round) });
      if (!this.$refs.reading.open) this.$refs.reading.showModal();
    },
    toggle() {
      this.isPlaying = !this.isPlaying;
      this.queue = this.queue.filter((order) => order.do !== "step");
      if (this.isPlaying) this.order({ do: "step", speed: this.speed });
    },
    order(order) {
      this.queue = [...this.queue.filter((other) => other.do !== order.do || order.do === "step"), order];
      this.flush();
    },
    flush() {
      if (this.sent || !this.queue.length || this.isGone) return;
      clearTimeout(this.timer);
      this.sent = { ...this.queue.shift(), turn: ++this.turn, at: performance.now() };
      this.patience = setTimeout(() => { this.sent = null; this.order({ do: "look" }); }, 30000);
      this.give(this.sent);
    },
    jupyter_receive(turn, text) {
      if (!this.sent || turn !== this.sent.turn) return;
      clearTimeout(this.patience);
      const frame = Object.freeze(JSON.parse(text));
      const { at, do: done } = this.sent;
      if (frame.verdict || done === "step") this.frames += frame.verdict ? 99 : 1;
      Object.assign(this, { frame, sent: null, map: frame.map || this.map, said: frame.said || this.said });
      this.isPlaying = this.isPlaying && frame.running;
      this.$nextTick(() => this.draw());
      const pause = (frame.has_exchanges ? [2600, 350, 130, 30] : [2600, 1100, 350, 60])[this.speed];
      const next = () => this.isPlaying ? this.order({ do: "step", speed: this.speed }) : frame.busy && this.order({ do: "look" });
      this.timer = setTimeout(next, frame.busy && !this.isPlaying ? 400 : pause - (performance.now() - at));
      this.flush();
    },
    draw() {
      const canvas = (panel) => this.$refs.canvases.find((each) => each.dataset.title === panel.title);
      const pictures = this.panels.map((panel) => [canvas(panel), panel]);
      if (this.map) pictures.push([this.$refs.map, { kind: "map", data: { ...this.map.data, cell: this.cell } }]);
      this.easel.show(pictures);
    },
  },
  watch: { guess() { this.$nextTick(() => this.draw()); } },
};
</script>
