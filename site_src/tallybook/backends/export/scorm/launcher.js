// Holds the SCORM 1.2 session, and stores the framed site's progress in the LMS's record of the student.
{
  const MAX_SUSPEND_DATA_LENGTH = 4096;
  const MAX_LOCATION_LENGTH = 255;
  const KEY_LENGTH = 5;
  const BASE64_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const BITS_PER_DIGIT = 6;

  const frame = document.querySelector("iframe");
  const { lessons, digest } = JSON.parse(frame.dataset.course);
  const tasks = lessons.flatMap((lesson) => lesson.tasks);
  const quizzes = tasks.filter((task) => task.isQuiz);
  const startTime = performance.now();

  const findApi = (candidate) => {
    if (!candidate) return null;
    try {
      if (candidate.API) return candidate.API;
    } catch {
      // A cross-origin window; its ancestors may still be accessible.
    }
    return candidate.parent === candidate ? null : findApi(candidate.parent);
  };

  // "1" and the key of each done task, which survives changes to the course.
  // If that is too long: "2", the course's digest, and one bit for each task.
  const encodeProgress = (doneTasks) => {
    const keys = `1${[...doneTasks].map((task) => task.keys[0]).join("")}`;
    if (keys.length <= MAX_SUSPEND_DATA_LENGTH) return keys;
    const digits = Array(Math.ceil(tasks.length / BITS_PER_DIGIT)).fill(0);
    for (const [index, task] of tasks.entries()) {
      if (doneTasks.has(task)) digits[Math.floor(index / BITS_PER_DIGIT)] |= 1 << index % BITS_PER_DIGIT;
    }
    return `2${digest}${digits.map((digit) => BASE64_DIGITS[digit]).join("")}`;
  };
  const decodeProgress = (text) => {
    if (text.startsWith(`2${digest}`)) {
      const digits = [...text.slice(1 + KEY_LENGTH)].map((character) => BASE64_DIGITS.indexOf(character));
      return new Set(tasks.filter((_, index) => (digits[Math.floor(index / BITS_PER_DIGIT)] >> index % BITS_PER_DIGIT) & 1));
    }
    const keys = new Set(text.startsWith("1") ? text.slice(1).match(RegExp(`.{${KEY_LENGTH}}`, "g")) : []);
    return new Set(tasks.filter((task) => task.keys.some((key) => keys.has(key))));
  };

  const isSuccess = (result) => String(result) === "true";
  const api = findApi(window) ?? findApi(top.opener);
  let isConnected = Boolean(api) && isSuccess(api.LMSInitialize(""));
  const getValue = (name) => (isConnected ? String(api.LMSGetValue(`cmi.${name}`) ?? "") : "");

  // Throws unless the LMS has stored `values`, so that the page says that progress is not saved.
  const commitValues = (values) => {
    const seconds = Math.min((performance.now() - startTime) / 1000, 9999 * 3600);
    const timeFields = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
    const sessionTime = timeFields.map((field) => String(Math.floor(field)).padStart(2, "0")).join(":");
    const entries = Object.entries({ ...values, "core.session_time": sessionTime });
    const results = isConnected ? entries.map(([name, value]) => api.LMSSetValue(`cmi.${name}`, value)) : [false];
    if (!isConnected || ![...results, api.LMSCommit("")].every(isSuccess)) throw Error("the LMS did not store the record");
  };

  let savedProgress = getValue("suspend_data") || "1";
  let bestScore = Number(getValue("core.score.raw")) || 0;
  let isFinished = ["completed", "passed", "failed"].includes(getValue("core.lesson_status"));

  // The score and the status never decrease, so a student who resets progress to practise again keeps them.
  const saveProgress = (progress) => {
    const doneTasks = new Set(
      lessons.flatMap((lesson) => lesson.tasks.filter((task) => progress[lesson.path]?.done?.includes(task.id))),
    );
    const encoded = encodeProgress(doneTasks);
    const isComplete = doneTasks.size === tasks.length;
    if (isConnected && encoded === savedProgress && (isFinished || !isComplete)) return;
    const values = { suspend_data: encoded };
    if (quizzes.length) {
      const score = (100 * quizzes.filter((quiz) => doneTasks.has(quiz)).length) / quizzes.length;
      bestScore = Math.max(bestScore, Number(score.toFixed(2)));
      Object.assign(values, { "core.score.min": "0", "core.score.max": "100", "core.score.raw": String(bestScore) });
    }
    if (isComplete && !isFinished) values["core.lesson_status"] = "completed";
    savedProgress = null; // a failed commit may have changed the record
    commitValues(values);
    savedProgress = encoded;
    isFinished ||= isComplete;
  };

  // The lesson's key, the heading's percent-encoded ID and, after the first variant, "/" and its number.
  let savedLocation = getValue("core.lesson_location");
  const saveLocation = ({ lesson: path, heading = "", variant }) => {
    const key = lessons.find((lesson) => lesson.path === path)?.key ?? "";
    const suffix = variant > 1 ? `/${variant}` : "";
    const fullBookmark = key + encodeURIComponent(heading) + suffix;
    const bookmark = fullBookmark.length > MAX_LOCATION_LENGTH ? key + suffix : fullBookmark;
    if (bookmark === savedLocation) return;
    // A commit can block on the network, so scrolling waits for the next one.
    const isSamePage = key === savedLocation.slice(0, KEY_LENGTH) && suffix === savedLocation.replace(/^[^/]*/, "");
    if (isSamePage) api.LMSSetValue("cmi.core.lesson_location", bookmark);
    else commitValues({ "core.lesson_location": bookmark });
    savedLocation = bookmark;
  };

  const restoredTasks = decodeProgress(savedProgress);
  const restoreLesson = (lesson) => {
    const done = lesson.tasks.filter((task) => restoredTasks.has(task)).map((task) => task.id);
    return done.length ? [[lesson.path, { done, complete: done.length === lesson.tasks.length }]] : [];
  };
  const lastLesson = lessons.find((lesson) => savedLocation.startsWith(lesson.key));
  const [lastFragment = "", lastVariant] = lastLesson ? savedLocation.slice(KEY_LENGTH).split("/") : [];
  const hasVariant = lastVariant > 1 && lastVariant <= lastLesson.variants; // a new package may have fewer

  // The subset of the Storage interface that site.js uses. Its keys are "tallybook:NAME:SITE_PATH".
  const items = new Map([
    ["v1", JSON.stringify(Object.fromEntries(lessons.flatMap(restoreLesson)))],
    ["place", JSON.stringify({ lesson: lastLesson?.path, heading: decodeURIComponent(lastFragment), variant: lastVariant })],
  ]);
  const getItemName = (key) => key.split(":")[1] ?? key;
  window.tallybookScormStorage = {
    getItem: (key) => items.get(getItemName(key)) ?? null,
    setItem: (key, text) => {
      const name = getItemName(key);
      items.set(name, text);
      if (name === "v1") saveProgress(JSON.parse(text));
      if (name === "place") saveLocation(JSON.parse(text));
    },
  };

  onpagehide = () => {
    if (!isConnected) return;
    try {
      commitValues({});
    } catch {
      // Browsers block synchronous requests during unload. Progress was committed when it changed.
    }
    isConnected = false;
    api.LMSFinish("");
  };
  onpageshow = ({ persisted }) => persisted && location.reload(); // a finished session cannot be resumed

  const startUrl = hasVariant ? lastLesson.url.replace(/\.html$/, `/${+lastVariant}.html`) : lastLesson?.url;
  frame.src = `../${startUrl ?? "index.html"}${lastFragment && `#${lastFragment}`}`;
  if (isConnected) commitValues({ "core.exit": "suspend", ...(isFinished ? {} : { "core.lesson_status": "incomplete" }) });
}
