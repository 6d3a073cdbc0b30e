//! WebM through ffmpeg. It reads JPEG frames from us, so it ends when we do, however that happens.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, Command};
use tokio::task::JoinHandle;
use wbc_engine::{Camera, Shot};

use super::Transcriber;
use crate::error::Result;
use crate::{ChatError, files};

const FRAME_RATE: &str = "5";
const FRAME_TIME: Duration = Duration::from_millis(200);
const START_LIMIT: Duration = Duration::from_secs(20);

/// As ffmpeg's format and device.
const MICROPHONE: &str = if cfg!(target_os = "macos") { "avfoundation::default" } else { "pulse:default" };

pub(crate) struct Video {
    path: PathBuf,
    encoder: Child,
    frames: JoinHandle<()>,
    transcriber: Option<Transcriber>,
    /// In the prompt.
    pub is_shown: bool,
}

fn ffmpeg(arguments: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    // Ctrl-C is for the run.
    #[cfg(unix)]
    command.process_group(0);
    command.args(["-hide_banner", "-loglevel", "fatal"]).args(arguments.split_whitespace());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn spawn(command: &mut Command) -> Result<Child> {
    command
        .spawn()
        .map_err(|error| ChatError::Video(format!("cannot be started ({error}); recording needs it to be installed")))
}

/// A name is then never taken for an option or a protocol.
fn as_file(path: &Path) -> OsString {
    [OsString::from("file:"), path.into()].into_iter().collect()
}

async fn output_of(child: Child) -> Result<Vec<u8>> {
    match child.wait_with_output().await {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(ChatError::Video(format!(
            "failed: {}",
            wbc_compiler::text::clean(&String::from_utf8_lossy(&output.stderr), 400)
        ))),
        Err(error) => Err(ChatError::Video(format!("failed: {error}"))),
    }
}

impl Video {
    /// Of the camera's tab, or else of the screen. With a transcriber it has sound.
    pub async fn start(stem: &str, camera: Option<Camera>, transcriber: Option<Transcriber>) -> Result<Self> {
        let source = match camera {
            Some(camera) => Source::Tab(camera.picture(Shot::VideoFrame).await?, camera),
            None if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() => {
                return Err(ChatError::NotNow("there is no X display to record"));
            }
            None => Source::Screen(spawn(&mut screen_grabber())?),
        };
        let mut command = ffmpeg(&format!(
            "-loglevel error -progress pipe:1 -stats_period 0.1 -probesize 32 -f image2pipe -framerate {FRAME_RATE} -c:v mjpeg -i pipe:0"
        ));
        if transcriber.is_some() {
            let input = std::env::var("WBC_AUDIO_INPUT").unwrap_or_else(|_| MICROPHONE.to_owned());
            let (format, device) = input.split_once(':').ok_or_else(|| {
                ChatError::invalid("WBC_AUDIO_INPUT", "ffmpeg's FORMAT:DEVICE, such as pulse:default")
            })?;
            command.args(["-f", format, "-i", device]).args("-af apad -c:a libopus -shortest".split(' '));
        }
        let (path, _) = files::create(stem, ".webm")?;
        command
            .args("-c:v libvpx -deadline realtime -cpu-used 8 -b:v 2M -pix_fmt yuv420p -f webm -y".split(' '))
            .arg(as_file(&path));
        let discard = |_: &ChatError| drop(std::fs::remove_file(&path));
        let mut encoder = spawn(command.stdin(Stdio::piped())).inspect_err(discard)?;
        let (input, mut progress) = encoder.stdin.take().zip(encoder.stdout.take()).expect("both are pipes");
        let frames = tokio::task::spawn_local(source.feed(input));
        if !matches!(tokio::time::timeout(START_LIMIT, progress.read_u8()).await, Ok(Ok(_))) {
            frames.abort();
            let _ = encoder.start_kill();
            return Err(output_of(encoder).await.err().unwrap_or(ChatError::Video("recorded nothing".into())))
                .inspect_err(discard);
        }
        tokio::spawn(async move { tokio::io::copy(&mut progress, &mut tokio::io::sink()).await });
        Ok(Self { path, encoder, frames, transcriber, is_shown: false })
    }

    /// `wrote` hears of the video first, which stands even if no transcript comes.
    pub async fn stop(self, wrote: impl Fn(PathBuf)) -> Result<()> {
        // The last state of the page gets its frame.
        tokio::time::sleep(2 * FRAME_TIME).await;
        self.frames.abort();
        output_of(self.encoder).await?;
        wrote(self.path.clone());
        let Some(transcriber) = self.transcriber else { return Ok(()) };
        let sound =
            output_of(spawn(ffmpeg("-i").arg(as_file(&self.path)).args("-vn -c:a copy -f webm pipe:1".split(' ')))?)
                .await?;
        wrote(files::write(
            &self.path.with_extension("").to_string_lossy(),
            ".txt",
            transcriber.transcribe(sound).await?,
        )?);
        Ok(())
    }
}

enum Source {
    /// With its first frame.
    Tab(Vec<u8>, Camera),
    Screen(Child),
}

impl Source {
    async fn feed(self, mut encoder: ChildStdin) {
        let (latest, camera) = match self {
            Self::Tab(first, camera) => (RefCell::new(first), camera),
            Self::Screen(mut grabber) => {
                return drop(tokio::io::copy(grabber.stdout.as_mut().expect("a pipe"), &mut encoder).await);
            }
        };
        // A busy page gives no picture, so the last one is repeated to keep the video in time.
        let shoot = async {
            loop {
                let (picture, ()) = tokio::join!(camera.picture(Shot::VideoFrame), tokio::time::sleep(FRAME_TIME));
                picture.into_iter().for_each(|picture| *latest.borrow_mut() = picture);
            }
        };
        let write = async {
            let mut ticks = tokio::time::interval(FRAME_TIME);
            loop {
                ticks.tick().await;
                let frame = latest.borrow().clone();
                if encoder.write_all(&frame).await.is_err() {
                    break;
                }
            }
        };
        tokio::select! { () = shoot => {}, () = write => {} }
    }
}

fn screen_grabber() -> Command {
    let (format, device) = match std::env::consts::OS {
        "macos" => ("avfoundation", "Capture screen 0:none".to_owned()),
        "windows" => ("gdigrab", "desktop".to_owned()),
        _ => ("x11grab", std::env::var("DISPLAY").unwrap_or_default()),
    };
    let mut command = ffmpeg(&format!("-f {format} -framerate {FRAME_RATE} -probesize 32 -i"));
    command
        .arg(device)
        .args(["-r", FRAME_RATE])
        .args("-c:v mjpeg -q:v 4 -f image2pipe pipe:1".split(' '))
        .stderr(Stdio::null())
        .kill_on_drop(true);
    command
}
