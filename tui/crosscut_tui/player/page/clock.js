// Times as the explorer writes them. The page needs its own copy, since its clock runs while a clip plays.
const pad = (number) => String(number).padStart(2, "0");

function clock(time) {
  const seconds = Math.round(time);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

// Drop-frame counting skips the first labels of every minute but each tenth.
function timecode(time, { first, rate, nominal, drops, delay = 0 }) {
  let label = Math.max(first + Math.floor((time - delay + 0.000501) * rate), 0);
  if (drops) {
    const skipped = nominal / 15;
    const minute = 60 * nominal - skipped;
    const tenMinutes = 10 * minute + skipped;
    const minutes = Math.floor(Math.max((label % tenMinutes) - skipped, 0) / minute);
    label += skipped * (9 * Math.floor(label / tenMinutes) + minutes);
  }
  const seconds = Math.floor(label / nominal);
  const fields = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60];
  return `${fields.map(pad).join(":")}${drops ? ";" : ":"}${pad(label % nominal)}`;
}

export function sourceClock(time, source) {
  return source ? `${clock(time)} (${timecode(time, source)})` : clock(time);
}
