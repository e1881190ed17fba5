/**
 * Returns the permission that stands for a page's site, or null where no extension may run.
 * @param {string | undefined} address
 * @returns {{origins: string[]} | null}
 */
export function siteOf(address) {
	if (!address || !/^https?:/.test(address)) return null;
	const url = new URL(address);
	return { origins: [`${url.protocol}//${url.hostname}/*`] };
}

/**
 * Reports whether the user has enabled a page's site. Being able to read its
 * address is not enough: opening the popup allows that too.
 * @param {string | undefined} address
 * @returns {Promise<boolean>}
 */
export async function isEnabled(address) {
	const site = siteOf(address);
	return site !== null && chrome.permissions.contains(site);
}
