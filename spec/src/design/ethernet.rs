//! The `[ethernet]` section: the PHY, and the board's addresses.

use super::Design;
use super::board::Part;
use super::check::{Fault, within};
use serde::Deserialize;
use std::net::Ipv4Addr;

/// The `[ethernet]` section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ethernet {
    /// The PHY's interface.
    pub phy: Phy,
    /// The board's hardware address.
    pub mac: MacAddress,
    /// The board's address.
    #[serde(deserialize_with = "ip_address")]
    pub ip: Ipv4Addr,
    /// The UDP port that takes requests.
    #[serde(deserialize_with = "port_number")]
    pub port: u16,
    /// How long an ECP5 delays RGMII's received data. See [`Ethernet::delays_ps`].
    pub rx_delay_ps: Option<u32>,
    /// How long an ECP5 delays RGMII's transmit clock.
    pub tx_delay_ps: Option<u32>,
}

impl Default for Ethernet {
    fn default() -> Self {
        Self {
            phy: Phy::Mii,
            mac: MacAddress([0x02, 0x73, 0x6d, 0x00, 0x00, 0x01]),
            ip: Ipv4Addr::new(192, 168, 1, 50),
            port: 7363,
            rx_delay_ps: None,
            tx_delay_ps: None,
        }
    }
}

/// How the FPGA is wired to the PHY.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Phy {
    /// 10 or 100 Mbit/s. The PHY gives both clocks.
    Mii,
    /// 10, 100 or 1,000 Mbit/s. The receive clock goes back out as the transmit clock.
    Rgmii,
}

impl TryFrom<String> for Phy {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.trim().to_lowercase().as_str() {
            "mii" => Ok(Self::Mii),
            "rgmii" => Ok(Self::Rgmii),
            _ => Err(format!("`ethernet.phy` is {name:?}; write \"mii\" or \"rgmii\"")),
        }
    }
}

/// A hardware address, in the order of the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct MacAddress(pub [u8; 6]);

impl TryFrom<String> for MacAddress {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let byte = |pair: &str| {
            let plain = pair.len() == 2 && pair.chars().all(|c| c.is_ascii_hexdigit());
            u8::from_str_radix(pair, 16).ok().filter(|_| plain)
        };
        let bytes: Option<Vec<u8>> = text.trim().split([':', '-']).map(byte).collect();
        let address = bytes.and_then(|bytes| bytes.try_into().ok()).map(Self);
        address.ok_or_else(|| format!("`ethernet.mac` is {text:?}; write six bytes in hex, like 02:73:6d:00:00:01"))
    }
}

fn ip_address<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Ipv4Addr, D::Error> {
    let text = String::deserialize(value)?;
    let wrong = format!("`ethernet.ip` is {text:?}; write an IPv4 address with no mask or port, like 192.168.1.50");
    text.trim().parse().map_err(|_| serde::de::Error::custom(wrong))
}

fn port_number<'de, D: serde::Deserializer<'de>>(value: D) -> Result<u16, D::Error> {
    let number = i64::deserialize(value)?;
    let checked = within("ethernet.port", number, 1..=65_535).map(|()| number as u16);
    checked.map_err(|(key, message)| serde::de::Error::custom(format!("`{key}` {message}")))
}

impl Ethernet {
    /// One step of an ECP5's delay line, which has 127.
    pub const DELAY_STEP_PS: u32 = 25;
    /// A slower `clk` could not tell the PHY's speeds apart.
    const SLOWEST_CLOCK_HZ: u64 = 5_000_000;

    /// The delays of the received data and of the transmit clock. The defaults suit the Colorlight i5.
    pub fn delays_ps(&self) -> (u32, u32) {
        (self.rx_delay_ps.unwrap_or(2000), self.tx_delay_ps.unwrap_or(0))
    }

    pub(super) fn check(&self, design: &Design) -> Result<(), Fault> {
        if self.mac.0[0] & 1 == 1 || self.mac.0 == [0; 6] {
            return Err(("ethernet.mac", "is zero or a group's address; start it with 02".into()));
        }
        if !matches!(self.ip.octets()[0], 1..=126 | 128..=223) {
            return Err(("ethernet.ip", format!("is {}, which no board can have; give one of your network", self.ip)));
        }
        if design.clock_hz < Self::SLOWEST_CLOCK_HZ {
            return Err(("ethernet", format!("needs a clock_hz of at least {}", Self::SLOWEST_CLOCK_HZ)));
        }
        let on_ecp5 = design.board.as_ref().is_some_and(|board| matches!(board.part, Part::Ecp5 { .. }));
        for (key, delay) in [("ethernet.rx_delay_ps", self.rx_delay_ps), ("ethernet.tx_delay_ps", self.tx_delay_ps)] {
            within(key, delay.unwrap_or(0), 0..=127 * Self::DELAY_STEP_PS)?;
            if delay.is_some() && !(on_ecp5 && self.phy == Phy::Rgmii) {
                return Err((key, "is only for RGMII on a [board] with an ECP5; remove it".into()));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_write_them() {
        let text = "[ethernet]\r\nphy = 'RGMII'\r\nmac = '02-AB-cd-00-10-FF'\r\nip = ' 10.0.0.7'\r\nport = 9\r\n";
        let read = Design::parse(text).unwrap().ethernet.unwrap();
        assert_eq!(
            (read.phy, read.mac.0, read.ip.octets(), read.port),
            (Phy::Rgmii, [2, 0xab, 0xcd, 0, 0x10, 0xff], [10, 0, 0, 7], 9)
        );
    }

    #[test]
    fn every_impossible_value_gets_its_line_and_key() {
        for line in [
            "phy = 'rmii'",
            "mac = '02:00:00:00:00'",
            "mac = '02:00:00:00:00:+1'",
            "mac = '01:00:5e:00:00:01'",
            "mac = '00:00:00:00:00:00'",
            "ip = '192.168.1.50/24'",
            "ip = '::1'",
            "ip = '127.0.0.1'",
            "ip = '224.0.0.1'",
            "ip = '0.0.0.0'",
            "port = 0",
            "port = 65536",
            "rx_delay_ps = 4000",
            "tx_delay_ps = 2000",
        ] {
            let key = line.split(' ').next().unwrap();
            let text = Design::parse(&format!("\n[ethernet]\n\n{line}\n")).unwrap_err().to_string();
            assert!(text.starts_with(&format!("line 4: `ethernet.{key}` ")), "{text}");
        }
    }
}
