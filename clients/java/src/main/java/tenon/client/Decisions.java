package tenon.client;

import java.util.List;
import tenon.v1.Decision;
import tenon.v1.Resume;
import tenon.v1.RunRequest;

/**
 * A person's replies to an interaction. A decision settles the call that its {@code callId} names
 * or, without one, every call of its kind that no other decision names.
 */
public final class Decisions {
  private Decisions() {}

  /** The request that continues a paused run. */
  public static RunRequest resume(String interactionId, Decision... decisions) {
    var resume =
        Resume.newBuilder().setInteractionId(interactionId).addAllDecisions(List.of(decisions));
    return RunRequest.newBuilder().setResume(resume).build();
  }

  /** Lets a call run. */
  public static Decision approve() {
    return Decision.newBuilder().setApprove(true).build();
  }

  /** Refuses a call, with a reason that the model reads. */
  public static Decision deny(String reason) {
    return Decision.newBuilder().setDeny(reason).build();
  }

  /** Replies to a question, with any value that can be written as JSON. */
  public static Decision answer(Object reply) {
    return Decision.newBuilder().setAnswerJson(Json.write(reply)).build();
  }
}
