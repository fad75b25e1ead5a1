// The one part that runs in the page's own world, for what no other world can see: the delays of its timers, and its
// calls that bring up a prompt of the browser's. Between actions it is a listener, and the page is as it was.

/** `watch/timers.js` turns it on and off by events named `signal`. @param {string} signal */
function watchPageWorld(signal) {
  const page = /** @type {any} */ (window);
  const [dispatch, Message, { apply }] = [dispatchEvent.bind(window), CustomEvent, Reflect];
  const { toString } = Function.prototype;
  const tell = (/** @type {string} */ detail) => dispatch(new Message(`${signal} news`, { detail }));
  /** @typedef {(call: () => unknown, given: any[]) => unknown} Watcher */
  /** @type {(kind: string) => Watcher} */
  const setting = (kind) => (call, given) => {
    const id = call();
    const codeLength = typeof given[0] === "function" ? apply(toString, given[0], []).length : 0;
    tell(`${kind} ${id} ${Number(given[1]) || 0} ${codeLength}`);
    return id;
  };
  /** @type {Watcher} */
  const clearing = (call, [id]) => (typeof id === "number" && tell(`cleared ${id}`), call());
  /** @type {(what: string) => Watcher} */
  const asking = (what) => (call) => (tell(`asked ${what}`), call());
  /** @param {File} file */
  const handleOf = (file) => {
    const granted = async () => "granted";
    return {
      kind: "file",
      name: file.name,
      getFile: async () => file,
      queryPermission: granted,
      requestPermission: granted,
    };
  };
  /** During an upload the files come from `act/upload.js`, and no dialog opens. @type {Watcher} */
  const picking = (call) => {
    if (dispatch(new Message(`${signal} picker`, { cancelable: true }))) return call();
    const given = new Promise((resolve) => addEventListener(`${signal} files`, resolve, { once: true }));
    return given.then(({ dataTransfer }) => [...dataTransfer.files].map(handleOf));
  };
  /** @returns {[any, string, Watcher][]} */
  const watched = () => [
    [page, "setTimeout", setting("timeout")],
    [page, "setInterval", setting("interval")],
    [page, "clearTimeout clearInterval", clearing],
    [page, "showOpenFilePicker", picking],
    [page, "print", asking("print")],
    [page, "close", asking("close")],
    [page.CredentialsContainer?.prototype, "get create", asking("passkey")],
    [page.Geolocation?.prototype, "getCurrentPosition watchPosition", asking("location")],
    [page.Notification, "requestPermission", asking("notifications")],
    [page.Clipboard?.prototype, "read readText", asking("clipboard")],
    [page.MediaDevices?.prototype, "getUserMedia getDisplayMedia", asking("recording")],
    ...["USB", "HID", "Serial", "Bluetooth"].map(
      (kind) =>
        /** @type {[any, string, Watcher]} */ ([page[kind]?.prototype, "requestDevice requestPort", asking("device")]),
    ),
  ];

  /** @type {(() => unknown)[]} */
  let undoings = [];
  /** @param {any} owner @param {string} name @param {Watcher} watcher */
  function wrap(owner, name, watcher) {
    const own = owner?.[name];
    if (typeof own !== "function") return;
    const during = undoings;
    // The page may keep what it finds here, which then only passes calls on.
    const wrapped = new Proxy(own, {
      apply: (_, self, given) =>
        during === undoings ? watcher(() => apply(own, self, given), given) : apply(own, self, given),
    });
    Reflect.set(owner, name, wrapped);
    undoings.push(() => owner[name] === wrapped && Reflect.set(owner, name, own));
  }

  addEventListener(signal, (event) => {
    for (const undo of undoings) undo();
    undoings = [];
    // Its opener can close it without a call in here.
    if (top?.opener) tell("asked close");
    if (/** @type {CustomEvent} */ (event).detail)
      for (const [owner, names, watcher] of watched()) for (const name of names.split(" ")) wrap(owner, name, watcher);
  });
}
