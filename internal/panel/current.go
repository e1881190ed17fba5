package panel

import "context"

// Conversation returns the id of the conversation that the panel shows, or "".
func (s *State) Conversation(ctx context.Context) (id string) {
	_ = s.get(ctx, conversationKey, &id) // one that cannot be read is none
	return id
}
