# Arty A7-35 and A7-100. TX and RX are the FPGA's view.
set_property CFGBVS VCCO [current_design]
set_property CONFIG_VOLTAGE 3.3 [current_design]

set_property -dict {PACKAGE_PIN E3 IOSTANDARD LVCMOS33} [get_ports {oscillator}]
set_property -dict {PACKAGE_PIN C2 IOSTANDARD LVCMOS33} [get_ports {button}]
set_property -dict {PACKAGE_PIN H5 IOSTANDARD LVCMOS33} [get_ports {led}]
set_property -dict {PACKAGE_PIN D10 IOSTANDARD LVCMOS33} [get_ports {uart_tx}]
set_property -dict {PACKAGE_PIN A9 IOSTANDARD LVCMOS33} [get_ports {uart_rx}]

set_property -dict {PACKAGE_PIN G18 IOSTANDARD LVCMOS33} [get_ports {eth_ref_clk}]
set_property -dict {PACKAGE_PIN C16 IOSTANDARD LVCMOS33} [get_ports {eth_reset_n}]
set_property -dict {PACKAGE_PIN F15 IOSTANDARD LVCMOS33} [get_ports {eth_rx_clk}]
set_property -dict {PACKAGE_PIN G16 IOSTANDARD LVCMOS33} [get_ports {eth_rx_valid}]
set_property -dict {PACKAGE_PIN D18 IOSTANDARD LVCMOS33} [get_ports {eth_rx_data[0]}]
set_property -dict {PACKAGE_PIN E17 IOSTANDARD LVCMOS33} [get_ports {eth_rx_data[1]}]
set_property -dict {PACKAGE_PIN E18 IOSTANDARD LVCMOS33} [get_ports {eth_rx_data[2]}]
set_property -dict {PACKAGE_PIN G17 IOSTANDARD LVCMOS33} [get_ports {eth_rx_data[3]}]
set_property -dict {PACKAGE_PIN H16 IOSTANDARD LVCMOS33} [get_ports {eth_tx_clk}]
set_property -dict {PACKAGE_PIN H15 IOSTANDARD LVCMOS33} [get_ports {eth_tx_enable}]
set_property -dict {PACKAGE_PIN H14 IOSTANDARD LVCMOS33} [get_ports {eth_tx_data[0]}]
set_property -dict {PACKAGE_PIN J14 IOSTANDARD LVCMOS33} [get_ports {eth_tx_data[1]}]
set_property -dict {PACKAGE_PIN J13 IOSTANDARD LVCMOS33} [get_ports {eth_tx_data[2]}]
set_property -dict {PACKAGE_PIN H17 IOSTANDARD LVCMOS33} [get_ports {eth_tx_data[3]}]

create_clock -name oscillator -period 10 [get_ports oscillator]
create_clock -name eth_rx_clk -period 40 [get_ports eth_rx_clk]
create_clock -name eth_tx_clk -period 40 [get_ports eth_tx_clk]
# Vivado works out the PLL's clock. This only names it.
create_generated_clock -name clk [get_pins u_pll/pll/CLKOUT0]

# MII at 100 Mbit/s: the PHY holds its data for 10 ns each side of the edge, and takes ours up to 25 ns after one.
set_input_delay -clock eth_rx_clk -max 30 [get_ports {eth_rx_valid eth_rx_data[*]}]
set_input_delay -clock eth_rx_clk -min 10 [get_ports {eth_rx_valid eth_rx_data[*]}]
set_output_delay -clock eth_tx_clk -max 15 [get_ports {eth_tx_enable eth_tx_data[*]}]
set_output_delay -clock eth_tx_clk -min 0 [get_ports {eth_tx_enable eth_tx_data[*]}]

# These inputs are synchronised, and these outputs have no clock to meet.
set_false_path -from [get_ports {button uart_rx}]
set_false_path -to [get_ports {led uart_tx eth_ref_clk eth_reset_n}]

# Every crossing is a synchroniser or a dual-clock RAM. A bound, unlike a false path, keeps the bits of a Gray code together.
set_max_delay -datapath_only 8 -from [get_clocks clk] -to [get_clocks eth_rx_clk]
set_max_delay -datapath_only 8 -from [get_clocks eth_rx_clk] -to [get_clocks clk]
set_max_delay -datapath_only 8 -from [get_clocks clk] -to [get_clocks eth_tx_clk]
set_max_delay -datapath_only 8 -from [get_clocks eth_tx_clk] -to [get_clocks clk]
