package tenon

import "tenon.invalid/tenon/tenonv1"

// Resume makes the request that continues a paused run. A decision settles the call that its CallId
// names or, without one, every call of its kind that no other decision names.
func Resume(interactionID string, decisions ...*tenonv1.Decision) *Request {
	resume := &tenonv1.Resume{InteractionId: interactionID, Decisions: decisions}
	return &Request{Target: &tenonv1.RunRequest_Resume{Resume: resume}}
}

// Approve lets a call run.
func Approve() *tenonv1.Decision {
	return &tenonv1.Decision{Verdict: &tenonv1.Decision_Approve{Approve: true}}
}

// Deny refuses a call, with a reason that the model reads.
func Deny(reason string) *tenonv1.Decision {
	return &tenonv1.Decision{Verdict: &tenonv1.Decision_Deny{Deny: reason}}
}

// Answer replies to a question.
func Answer(text string) *tenonv1.Decision {
	quoted, _ := writeJSON(text) // A string always can be written.
	return &tenonv1.Decision{Verdict: &tenonv1.Decision_AnswerJson{AnswerJson: quoted}}
}
