pub struct RecordedRun;
pub struct Recording;
pub struct RecordingPlayer;
