//! The flags that choose a board.

use crate::terminal::Terminal;
use anyhow::Result;
use statsmod::Design;
use statsmod::device::Device;
use statsmod::flow::{self, Model, SimOptions};
use statsmod::link;
use std::path::PathBuf;

#[derive(Clone)]
pub enum Place {
    Sim,
    Serial(String),
    Udp(String),
}

fn place(text: &str) -> Result<Place, &'static str> {
    match text.split_once(':') {
        None if text.eq_ignore_ascii_case("sim") => Ok(Place::Sim),
        Some((kind, path)) if kind.eq_ignore_ascii_case("serial") && !path.is_empty() => Ok(Place::Serial(path.into())),
        Some((kind, rest)) if kind.eq_ignore_ascii_case("udp") => match port_of(rest) {
            Some(1..) => Ok(Place::Udp(rest.into())),
            _ => Err("write udp:HOST:PORT, with a port from 1 to 65535, like udp:192.168.1.50:7363"),
        },
        _ => Err("write sim, serial:PATH or udp:HOST:PORT"),
    }
}

/// The port of `HOST:PORT`.
pub fn port_of(text: &str) -> Option<u16> {
    text.rsplit_once(':').filter(|(host, _)| !host.is_empty())?.1.parse().ok()
}

#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct Board {
    /// sim, serial:PATH or udp:HOST:PORT [default: sim]
    #[arg(long, value_parser = place)]
    pub device: Option<Place>,
    /// The design to simulate. A real board describes itself, and takes only its baud rate from here
    #[arg(long)]
    pub design: Option<PathBuf>,
    /// The serial port's speed [default: the design's, or 1000000]
    #[arg(long, value_parser = clap::value_parser!(u32).range(300..))]
    baud: Option<u32>,
}

impl Board {
    pub fn design(&self) -> Result<Design> {
        Ok(self.design.as_deref().map_or_else(|| Ok(flow::default_design()), flow::read_design)?)
    }

    pub fn is_simulated(&self) -> bool {
        matches!(self.device, None | Some(Place::Sim))
    }

    pub async fn open(&self, terminal: &Terminal) -> Result<Device> {
        let design = self.design()?;
        let link = match &self.device {
            None | Some(Place::Sim) => {
                // Nothing is plugged into its PHY, and a MAC would only slow the model.
                let design = Design { ethernet: None, ..design };
                let model = terminal.interruptible(Model::build(&design, &|step| terminal.step(step))).await?;
                link::simulated(&model, &SimOptions::default())?
            }
            Some(Place::Serial(path)) => {
                let uart = design.uart.filter(|_| self.design.is_some()).unwrap_or_default();
                link::serial(path, self.baud.unwrap_or(uart.baud))?
            }
            Some(Place::Udp(place)) => terminal.interruptible(link::udp(place)).await?,
        };
        terminal.interruptible(Device::open(link)).await
    }
}
