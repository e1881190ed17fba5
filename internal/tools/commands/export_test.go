package commands

import "time"

// AwaitLaunchers makes a launch wait for its script to end, however slow the machine.
func (cs *Commands) AwaitLaunchers() { cs.grace = time.Hour }
