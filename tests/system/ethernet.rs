//! Ethernet at the PHY's pins. Linux and the `etherparse` crate say what is right.

use crate::rig::cable::{Cable, uninterrupted};
use crate::rig::{Desk, text};
use etherparse::{IpNumber, Ipv4Header, PacketBuilder, PacketBuilderStep};
use fastrand::Rng;
use statsmod::profile::Profile;
use statsmod::{Design, flow};
use statsmod_spec::design::Ethernet;
use statsmod_spec::frame::{Operation, Reply, seal};
use std::net::UdpSocket;
use std::time::{Duration, Instant};

const PREAMBLE: [u8; 8] = [0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xd5];
const HOST_MAC: [u8; 6] = [0x02, 0x11, 0x22, 0x33, 0x44, 0x55];
const HOST_IP: [u8; 4] = [172, 16, 254, 255];
const RGMII: &str = "[ethernet]\nphy = 'rgmii'\nmac = 'fa:ce:b0:0c:80:ff'\nip = '10.255.128.7'\nport = 65001\n";
const LONG: Duration = Duration::from_secs(60);

/// MII on the default design, as `statsmod sim --udp` builds it.
fn mii() -> Design {
    Design { ethernet: Some(Ethernet::default()), ..flow::default_design() }
}

fn rgmii() -> Design {
    Design { ethernet: Design::parse(RGMII).unwrap().ethernet, ..flow::default_design() }
}

fn on_each_phy(test: impl Fn(&Cable, Ethernet)) {
    for (design, megabits) in [(mii(), 100), (rgmii(), 1000), (rgmii(), 100)] {
        let ethernet = design.ethernet.unwrap();
        println!("{:?} at {megabits} Mbit/s", ethernet.phy);
        test(&Cable::to_board(&design, megabits), ethernet);
    }
}

fn unpadded(frame: &[u8]) -> Vec<u8> {
    [PREAMBLE.into(), seal(frame.into())].concat()
}

fn wire(mut frame: Vec<u8>) -> Vec<u8> {
    frame.resize(frame.len().max(60), 0);
    unpadded(&frame)
}

fn to(board: Ethernet) -> PacketBuilderStep<etherparse::IpHeaders> {
    PacketBuilder::ethernet2(HOST_MAC, board.mac.0).ipv4(HOST_IP, board.ip.octets(), 9)
}

fn payload(number: u16, length: usize) -> Vec<u8> {
    let mut random = Rng::with_seed(number.into());
    (0..length).map(|_| random.u8(..)).collect()
}

fn ping(board: Ethernet, number: u16, length: usize) -> Vec<u8> {
    let mut frame = Vec::new();
    to(board).icmpv4_echo_request(0xbeef, number).write(&mut frame, &payload(number, length)).unwrap();
    frame
}

/// Every byte that the board must send for that ping.
fn pong(board: Ethernet, number: u16, length: usize) -> Vec<u8> {
    let (mut frame, link) = (Vec::new(), PacketBuilder::ethernet2(board.mac.0, HOST_MAC));
    let reply = link.ipv4(board.ip.octets(), HOST_IP, 64).icmpv4_echo_reply(0xbeef, number);
    reply.write(&mut frame, &payload(number, length)).unwrap();
    wire(frame)
}

fn datagram(board: Ethernet, contents: &[u8]) -> Vec<u8> {
    let mut frame = Vec::new();
    to(board).udp(40000, board.port).write(&mut frame, contents).unwrap();
    frame
}

fn hello(number: u16) -> Vec<u8> {
    Operation::Hello { address: 0, count: 1 }.encode(77, number)
}

fn reply_in(burst: &[u8]) -> Reply {
    let packet = etherparse::SlicedPacket::from_ethernet(&burst[8..]).unwrap();
    let Some(etherparse::TransportSlice::Udp(udp)) = packet.transport else { panic!("{burst:02x?}") };
    Reply::decode(udp.payload()).unwrap()
}

fn arp(operation: u8, wanted: [u8; 4]) -> Vec<u8> {
    [&[0xff; 6][..], &HOST_MAC, &[8, 6, 0, 1, 8, 0, 6, 4, 0, operation], &HOST_MAC, &HOST_IP, &[0; 6], &wanted].concat()
}

fn flipped(mut bytes: Vec<u8>, at: usize, bits: u8) -> Vec<u8> {
    bytes[at] ^= bits;
    bytes
}

/// With the IP header changed, and its checksum right again.
fn with_header(frame: &[u8], change: impl Fn(&mut Ipv4Header)) -> Vec<u8> {
    let (mut header, rest) = Ipv4Header::from_slice(&frame[14..]).unwrap();
    change(&mut header);
    header.header_checksum = header.calc_header_checksum();
    [&frame[..14], &header.to_bytes(), rest].concat()
}

/// Pings until one is answered, and gives what came first. A full queue drops a ping.
fn drain(cable: &Cable, board: Ethernet) -> Vec<Vec<u8>> {
    let (began, mut before) = (Instant::now(), Vec::new());
    for number in 60_000.. {
        cable.send(&wire(ping(board, number, 8)));
        while let Some(burst) = cable.receive(Duration::from_millis(200)) {
            if burst == pong(board, number, 8) {
                return before;
            }
            if !(60_000..number).any(|earlier| burst == pong(board, earlier, 8)) {
                before.push(burst);
            }
        }
        assert!(began.elapsed() < LONG, "it is wedged");
    }
    unreachable!()
}

#[test]
fn linux_resolves_and_pings_the_board_and_gets_the_same_profile() {
    let desk = Desk::new();
    desk.linpack(6);
    let expected = desk.profile("linpack.elf");
    for (design, megabits, linux, board, mac) in [
        (mii(), 100, "192.168.1.1/24", "192.168.1.50:7363", "02:73:6d:00:00:01"),
        (rgmii(), 1000, "10.0.0.1/8", "10.255.128.7:65001", "fa:ce:b0:0c:80:ff"),
    ] {
        let cable = Cable::to_board(&design, megabits);
        let linux = cable.plug_into_linux(linux);
        let ip = board.split_once(':').unwrap().0;
        let pings = linux.shell(&desk, &format!("for n in 0 1 17 18 19 1472; do ping -n -c1 -W30 -s$n {ip}; done"));
        assert!(
            pings.matches(" 1 received").count() == 6 && !pings.contains("wrong") && !pings.contains("BAD"),
            "{pings}"
        );
        assert!(linux.shell(&desk, &format!("ip neighbour show {ip}")).contains(mac));

        // Meanwhile the network is busy with pings, and with frames that are damaged.
        let profile = std::thread::scope(|scope| {
            let script = format!(
                "ping -nq -i0.2 -s700 {ip} >pings & trap 'kill $!' EXIT
                 \"$STATSMOD\" profile linpack.elf --format json --device udp:{board}"
            );
            let (linux, desk) = (&linux, &desk);
            let run = scope.spawn(move || linux.shell(desk, &script));
            let mut random = Rng::with_seed(1);
            while !run.is_finished() {
                let burst = wire(ping(design.ethernet.unwrap(), 0, 100));
                cable.send(&flipped(burst, random.usize(8..150), random.u8(1..)));
                std::thread::sleep(Duration::from_millis(20));
            }
            run.join().unwrap()
        });
        assert_eq!(Profile::parse("stdout", &profile).unwrap(), expected);
    }
}

#[test]
fn arp_ping_and_requests_get_exactly_the_right_bytes() {
    on_each_phy(|cable, board| {
        let (mac, ip) = (board.mac.0, board.ip.octets());
        cable.send(&wire(arp(1, ip)));
        let answer = [&HOST_MAC[..], &mac, &[8, 6, 0, 1, 8, 0, 6, 4, 0, 2], &mac, &ip, &HOST_MAC, &HOST_IP].concat();
        assert_eq!(cable.receive(LONG), Some(wire(answer)));
        for (number, length) in (0..).zip((0..40).chain([255, 256, 1023, 1471, 1472])) {
            // A PHY may swallow some of the preamble.
            cable.send(&wire(ping(board, number, length))[length % 7..]);
            assert_eq!(cable.receive(LONG), Some(pong(board, number, length)), "{length} bytes");
        }
        let mut without_checksum = datagram(board, &hello(2));
        without_checksum[40..42].fill(0);
        for (number, frame) in [(1, datagram(board, &hello(1))), (2, without_checksum)] {
            cable.send(&wire(frame));
            let reply = reply_in(&cable.receive(LONG).unwrap());
            assert_eq!((reply.session, reply.sequence, reply.values.len()), (77, number, 1));
        }
    });
}

#[test]
fn damaged_frames_and_others_traffic_get_no_answer_and_do_not_cost_the_next_frame() {
    on_each_phy(|cable, board| {
        let (echo, request) = (ping(board, 1, 40), datagram(board, &hello(1)));
        let mut cases = vec![
            ("a bad FCS", flipped(wire(echo.clone()), 93, 0x80)),
            ("a runt", unpadded(&ping(board, 1, 17))),
            ("a preamble alone", PREAMBLE.into()),
            ("no delimiter", vec![0x55; 100]),
            ("a frame cut short", wire(echo.clone())[..80].into()),
            ("a packet cut short", wire(echo[..81].into())),
            ("a giant by one byte", wire(ping(board, 1, 1473))),
            ("a jumbo frame", wire(ping(board, 1, 8972))),
            ("a ping to all", wire([&[0xff; 6], &echo[6..]].concat())),
            ("a group as the source", wire(flipped(echo.clone(), 6, 1))),
            ("a VLAN tag", wire([&echo[..12], &[0x81, 0, 0, 5], &echo[12..]].concat())),
            ("a bad IP checksum", wire(flipped(echo.clone(), 25, 1))),
            ("a bad ICMP checksum", wire(flipped(echo.clone(), 81, 1))),
            ("a bad UDP checksum", wire(flipped(request.clone(), 41, 1))),
            ("a first fragment", wire(with_header(&echo, |ip| ip.more_fragments = true))),
            ("a later fragment", wire(with_header(&echo, |ip| ip.fragment_offset = 1.try_into().unwrap()))),
            ("TCP", wire(with_header(&request, |ip| ip.protocol = IpNumber::TCP))),
            ("a length of zero", wire(with_header(&echo, |ip| ip.total_len = 0))),
            ("the greatest length", wire(with_header(&echo, |ip| ip.total_len = u16::MAX))),
            ("another port", wire(datagram(Ethernet { port: board.port ^ 256, ..board }, &hello(1)))),
            ("an empty datagram", wire(datagram(board, &[]))),
            ("a short request", wire(datagram(board, &seal(vec![1; 11])))),
            ("a damaged request", wire(datagram(board, &flipped(hello(1), 3, 1)))),
            ("an ARP reply", wire(arp(2, board.ip.octets()))),
        ];
        cases.extend((0..6).map(|at| ("another MAC address", wire(flipped(echo.clone(), at, 4)))));
        cases.extend((0..4).map(|at| ("another IP address", wire(with_header(&echo, |ip| ip.destination[at] ^= 1)))));
        cases.extend((38..42).map(|at| ("ARP for another", wire(flipped(arp(1, board.ip.octets()), at, 1)))));
        for (number, (what, burst)) in (100..).zip(cases) {
            cable.send_back_to_back(&[burst, wire(ping(board, number, 3))]);
            assert_eq!(cable.receive(LONG), Some(pong(board, number, 3)), "after {what}");
        }
    });
}

#[test]
fn a_hosts_whole_window_is_answered_back_to_back_and_a_flood_loses_only_whole_frames() {
    on_each_phy(|cable, board| {
        // 32 requests of 64 bytes are the most that a host has in flight.
        let request = |number| Operation::Write { address: 0, words: vec![0; 12] }.encode(77, number);
        for _ in 0..4 {
            cable.send_back_to_back(&(0..32).map(|n| wire(datagram(board, &request(n)))).collect::<Vec<_>>());
            assert!((0..32).all(|number| reply_in(&cable.receive(LONG).unwrap()).sequence == number));
        }
        for (count, length) in [(40, 1472), (100, 0), (60, 333)] {
            cable.send_back_to_back(&(0..count).map(|n| wire(ping(board, n, length))).collect::<Vec<_>>());
            let (answers, mut expected) = (drain(cable, board), (0..count).map(|n| pong(board, n, length)));
            assert!(answers.len() >= 2 && answers.iter().all(|answer| expected.any(|one| one == *answer)));
        }
    });
}

#[test]
fn random_bytes_never_wedge_it() {
    on_each_phy(|cable, board| {
        let mut random = Rng::with_seed(2);
        for _ in 0..12 {
            for _ in 0..40 {
                let longest = 1 << random.u32(..11);
                let noise = payload(random.u16(..), random.usize(1..=longest));
                let sound = [ping(board, 0, noise.len()), datagram(board, &hello(0)), arp(1, board.ip.octets())];
                // Each kind gets past one more check.
                cable.send(&match random.u8(..5) {
                    0 => noise,
                    1 => [&PREAMBLE[..], &noise].concat(),
                    2 => wire([&board.mac.0[..], &noise].concat()),
                    3 => wire(flipped(random.choice(sound).unwrap(), random.usize(..42), random.u8(1..))),
                    _ => wire(datagram(board, &seal(noise))),
                });
            }
            for burst in drain(cable, board) {
                assert_eq!(burst, wire(burst[8..burst.len() - 4].into()));
            }
            cable.send(&wire(datagram(board, &hello(9))));
            assert_eq!(reply_in(&cable.receive(LONG).unwrap()).sequence, 9);
        }
    });
}

#[test]
fn the_simulated_board_serves_udp_and_its_uart_at_once() {
    let desk = Desk::new();
    desk.compile("main.c", "int main(void) { return 0; }");
    let expected = desk.profile("program.elf");
    let mut board = desk.background("sim --udp 127.0.0.1:0 --pty board");
    board.wait_for(|| desk.read("background.log").contains("Ctrl-C"));
    let log = desk.read("background.log");
    let address = log.split_whitespace().find_map(|word| word.strip_prefix("udp:")).unwrap();
    assert_eq!(desk.profile(&format!("program.elf --device udp:{address}")), expected);

    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(LONG)).unwrap();
    std::thread::scope(|scope| {
        let serial = scope.spawn(|| desk.profile("program.elf --device serial:board"));
        for number in (0..=u16::MAX).take_while(|_| !serial.is_finished()) {
            socket.send_to(&hello(number), address).unwrap();
            let mut reply = [0; 100];
            let length = uninterrupted(|| socket.recv(&mut reply)).unwrap();
            assert_eq!(Reply::decode(&reply[..length]).unwrap().sequence, number);
        }
        assert_eq!(serial.join().unwrap(), expected);
    });
    assert!(desk.error(&format!("sim --udp {address}")).contains("cannot listen on 127.0.0.1:"));
    assert_eq!(board.interrupt(), Some(0));
}

#[test]
fn a_wrong_or_silent_address_gets_a_clear_error() {
    let desk = Desk::new();
    for wrong in ["--device udp:", "--device udp:127.0.0.1", "--device udp:127.0.0.1:0", "--device udp::7363"] {
        let output = desk.run(&format!("doctor {wrong}"));
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains("udp:HOST:PORT"), "{wrong}");
    }
    assert_eq!(desk.run("sim --udp 7363").status.code(), Some(2));
    assert!(desk.error("doctor --device udp:[::1]:7363").contains("it has no IPv4 address"));
    // The port stays ours, but being connected elsewhere it refuses the host as a closed one does.
    let closed = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = closed.local_addr().unwrap();
    closed.connect(address).unwrap();
    assert!(desk.error(&format!("doctor --device udp:{address}")).contains("no answer from udp:127.0.0.1:"));
}
