// Reads [{conditions, text, whole}], and prints for each whether omp would fire.
// omp tests a stream again after every chunk, so any prefix may set a rule off.
const compile = (pattern) => {
	const [prefix, flags] = /^\(\?([ims]+)\)/.exec(pattern) ?? ["", ""];
	return new RegExp(pattern.slice(prefix.length), flags);
};

const fires = ({ conditions, text, whole }) =>
	conditions.map(compile).some((condition) => {
		for (let end = whole ? text.length : 0; end <= text.length; end++) {
			if (condition.test(text.slice(0, end))) return true;
		}
		return false;
	});

const cases = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(fires)));
