package api

// The methods of the release check. Each is about the release in [PanelStatus].
const (
	OpenRelease Method[None, None] = "release.open"
	// DismissRelease puts a version's banner away for good.
	DismissRelease Method[Named, None] = "release.dismiss"
)
