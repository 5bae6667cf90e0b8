// Axes whose ticks enclose the data and do not run into each other.

// The numbers with one of these leading digits, from the last that is at most `low` to the first that is at least `high`.
function logTicks(low, high, digits) {
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)) - 1; !(ticks.at(-1) > high); ++power) {
    ticks.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  }
  const first = ticks.findLastIndex((tick) => tick <= low);
  return ticks.slice(first, Math.max(first + 1, ticks.findIndex((tick) => tick >= high)) + 1);
}

function axisOf(title, length, text, theme) {
  return {
    title: {display: title !== '', text: inLines(title, length), color: theme.dim},
    grid: {color: theme.rule, drawBorder: false, tickLength: 6},
    ticks: {callback: text, color: theme.dim, maxRotation: 0, autoSkip: false},
  };
}

const withTicks = (axis, ticks) => ({...axis, afterBuildTicks(scale) { scale.ticks = ticks.map((value) => ({value})); }});

// At most `most` ticks have a label, and the highest always does.
function logAxis(axis, low, high, most) {
  const fine = logTicks(low, high, [1, 2, 5]);
  const ticks = fine.length <= most ? fine : logTicks(low, high, [1]);
  const stride = Math.ceil(ticks.length / most);
  const callback = (value, i) => ((ticks.length - 1 - i) % stride === 0 ? axis.ticks.callback(value) : '');
  return withTicks({...axis, type: 'logarithmic', min: ticks[0], max: ticks.at(-1), ticks: {...axis.ticks, callback}}, ticks);
}

// The axis of the values, `length` pixels long.
function valueAxis(view, length, theme) {
  const bars = hasBars(view);
  const values = [...extentOf(view), ...view.reference === null ? [] : [view.reference]];
  const axis = axisOf(view.axisTitle ?? '', length, (value) => tickText(value) + (view.baselineName ? '×' : ''), theme);
  const most = Math.max(2, Math.min(10, Math.floor(length / (bars ? 66 : 28)) + 1));
  axis.grid.color = ({tick}) => (tick?.value === view.reference ? theme.dim : theme.rule);
  if (view.logValue) {
    const low = least(values.filter((value) => value > 0));
    // A bar that starts at the end of the axis needs some length.
    return logAxis(axis, bars && view.base === null ? low * 0.7 : low, greatest(values), most);
  }
  axis.ticks.maxTicksLimit = most;
  return {...axis, type: 'linear', beginAtZero: bars || (view.xNames.length === 0 && !view.baselineName),
    suggestedMin: least(values), suggestedMax: greatest(values)};
}

// The axis along which curves run. Its ticks are at measured points, as many as have room.
function sweepAxis(view, length, theme) {
  const xs = [...new Set([...pointsOf(view), ...failuresOf(view)].map((point) => point.x))].sort((a, b) => a - b);
  const text = (x) => inLines(xText(view, x), 110);
  const axis = axisOf(view.xLabel, length, text, theme);
  const half = (x) => greatest(text(x).map(widthOf)) / 2 + 8;
  if (view.logX && view.series.some((series) => !series.joined)) {
    const widest = 2 * greatest(logTicks(xs[0], xs.at(-1), [1, 2, 5]).map(half));
    return logAxis(axis, xs[0], xs.at(-1), Math.max(2, length / widest));
  }
  const along = view.logX ? Math.log : (x) => x;
  const pixel = (x) => length * along(x) / (along(xs.at(-1)) - along(xs[0]));
  const ticks = [xs[0]];
  for (const x of xs.slice(1)) {
    if (pixel(x) - pixel(ticks.at(-1)) >= half(x) + half(ticks.at(-1))) ticks.push(x);
  }
  return withTicks({...axis, type: view.logX ? 'logarithmic' : 'linear', min: xs[0], max: xs.at(-1)}, ticks);
}
