//! Where a link goes, and how it speaks.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::{Error, Result};

const SCHEME: &str = "igtl://";
const USUAL_PORT: u16 = 18944;
const OPTIONS: [&str; 7] = ["listen", "device", "version", "timeout", "space", "wait", "max-age"];
const USUAL_WAIT: Duration = Duration::from_millis(100);
const MAX_WAIT: Duration = Duration::from_secs(3600);
const LOOPBACK: &str = "127.0.0.1";

/// One end of an OpenIGTLink connection.
///
/// As text, `igtl://HOST:PORT` connects, and `igtl://:PORT` listens on loopback. After `?` come
/// options with `&` between them: `listen`, `device=NAME`, `version=3`, `space=NAME`, and `timeout`,
/// `wait` and `max-age` in seconds.
///
/// ```
/// use cineflow::io::IgtlAddress;
///
/// let scanner: IgtlAddress = "igtl://scanner:18944?device=Image_Reference".parse()?;
/// assert_eq!(scanner, IgtlAddress::connect("scanner", 18944).device("Image_Reference"));
/// # Ok::<(), cineflow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct IgtlAddress {
    pub(super) host: String,
    pub(super) port: u16,
    pub(super) listens: bool,
    pub(super) device: Option<String>,
    pub(super) version: u8,
    pub(super) timeout: Option<Duration>,
    pub(super) space: Option<String>,
    pub(super) wait: Duration,
    pub(super) max_age: Option<Duration>,
}

impl IgtlAddress {
    /// A client. It tries again, ever more slowly, whenever it has no connection.
    pub fn connect(host: &str, port: u16) -> Self {
        Self {
            host: host.into(),
            port,
            listens: false,
            device: None,
            version: 2,
            timeout: None,
            space: None,
            wait: USUAL_WAIT,
            max_age: None,
        }
    }

    /// A server that only this machine can reach. Port 0 takes any that is free.
    pub fn listen(port: u16) -> Self {
        Self::listen_on(LOOPBACK, port)
    }

    /// A server on another interface, such as `0.0.0.0` for all. The protocol has no passwords and
    /// no encryption.
    pub fn listen_on(host: &str, port: u16) -> Self {
        Self { listens: true, ..Self::connect(host, port) }
    }

    /// The name of the images: those that a source takes, where it would take the first name it
    /// sees, or those that a sink sends, where it would say `Image`.
    pub fn device(self, name: &str) -> Self {
        Self { device: Some(name.into()), ..self }
    }

    /// The version that a sink speaks. The default, 2, suits every peer; 3 adds each frame's metadata.
    pub fn version(self, version: u8) -> Self {
        Self { version, ..self }
    }

    /// Ends a source after this long without a message, and fails if it has had none. It also limits
    /// a sink's wait for a peer.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// The space that images are placed in, such as `Reference`.
    ///
    /// A sink would otherwise choose one that the frame's poses lead to; told `World`, it sends LPS in place of
    /// RAS. A source would take it from a name such as `Image_Reference`.
    pub fn space(self, name: &str) -> Self {
        Self { space: Some(name.into()), ..self }
    }

    /// The longest that a source holds an image back for its poses, up to an hour. The default is 0.1 s.
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait: wait.min(MAX_WAIT), ..self }
    }

    /// How far in time from an image the pose of a tracker with its own rate may be. The default is 0.1 s.
    /// [`Duration::MAX`] keeps a pose that is sent only once, such as a calibration.
    pub fn max_age(self, max_age: Duration) -> Self {
        Self { max_age: Some(max_age), ..self }
    }

    fn is_one(text: &str) -> bool {
        text.get(..SCHEME.len()).is_some_and(|start| start.eq_ignore_ascii_case(SCHEME))
    }

    pub(super) fn error(&self, problem: impl fmt::Display) -> Error {
        Error::Network { address: self.to_string(), problem: problem.to_string() }
    }
}

impl fmt::Display for IgtlAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.host.contains(':') { ("[", "]") } else { ("", "") };
        write!(f, "{SCHEME}{open}{}{close}:{}", self.host, self.port)
    }
}

impl FromStr for IgtlAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || Error::parameter("address", text, "igtl://HOST:PORT, or igtl://:PORT to listen");
        let rest = Self::is_one(text).then(|| text[SCHEME.len()..].trim()).ok_or_else(wrong)?;
        let (place, options) = rest.split_once('?').unwrap_or((rest, ""));
        let (host, port) = match place.trim_end_matches('/') {
            place if let Some((host, port)) = place.rsplit_once(':').filter(|_| !place.ends_with(']')) => {
                (host, port.parse().map_err(|_| wrong())?)
            }
            host => (host, USUAL_PORT),
        };
        let mut this = if host.is_empty() {
            Self::listen(port)
        } else {
            Self::connect(host.trim_matches(['[', ']']), port)
        };
        for (name, value) in
            options.split_terminator('&').map(|option| option.split_once('=').unwrap_or((option, "")))
        {
            let seconds = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            let seconds = seconds.ok_or_else(|| Error::parameter(name, value, "a number of seconds"));
            this = match name.to_lowercase().as_str() {
                "listen" if value.is_empty() => Self { listens: true, ..this },
                "listen" => return Err(Error::parameter(name, value, "it without a value")),
                "device" => this.device(value),
                "version" => {
                    this.version(value.parse().map_err(|_| Error::parameter(name, value, "1, 2 or 3"))?)
                }
                "timeout" => this.timeout(seconds?),
                "space" if value.is_empty() => {
                    return Err(Error::parameter(name, value, "a name, such as `Reference`"));
                }
                "space" => this.space(value),
                "wait" => this.wait(seconds?),
                "max-age" if value == "inf" => this.max_age(Duration::MAX),
                "max-age" => this.max_age(seconds?),
                _ => return Err(Error::unknown("option", name, OPTIONS)),
            };
        }
        Ok(this)
    }
}
