//! CPUs that come from pinned packages on PyPI.

use super::{Observer, Tool, ToolError, cache_folder, while_trying};
use crate::files::{self, MIB};
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};
use std::path::PathBuf;

/// The largest source file. A netlist of a whole SoC is a tenth of this.
pub(super) const LARGEST_SOURCE: u64 = 256 * MIB;

/// A CPU that a design file can name without having its files.
#[derive(Debug)]
pub struct CpuPackage {
    /// Its name. In lower case it starts a source: `vexriscv:VexRiscv_Lite.v`.
    pub name: &'static str,
    /// What pip installs.
    pub requirement: &'static str,
    /// The folder of its sources, in the package.
    inner: &'static str,
    /// The main file. The tests and a ready tap depend on the names in it, so its hash is pinned too.
    file: &'static str,
    sha256: &'static str,
}

/// VexRiscv. Its main file is the `Full` variant.
pub const VEXRISCV: CpuPackage = CpuPackage {
    name: "VexRiscv",
    requirement: "pythondata-cpu-vexriscv==1.0.1.post407",
    inner: "verilog",
    file: "VexRiscv_Full.v",
    sha256: "506a6e6dd161ab96459bf4e08c2388435cb0ffb5f5e591c843b2f042fa4a3eee",
};

const IBEX: CpuPackage = CpuPackage {
    name: "Ibex",
    requirement: "pythondata-cpu-ibex==0.0.post2937",
    inner: "system_verilog",
    file: "rtl/ibex_top.sv",
    sha256: "9aea40b11dfca0816679949af3739601d7c9e9ab1d6599247bd9227546cf5c04",
};

const CV32E40P: CpuPackage = CpuPackage {
    name: "CV32E40P",
    requirement: "pythondata-cpu-cv32e40p==1.0.1.post1909",
    inner: "system_verilog",
    file: "rtl/cv32e40p_top.sv",
    sha256: "2467f6b3c2745e687edad1a0c88ab5267b4ba8642c91e1fc0f282cf4223e5dc3",
};

const PICORV32: CpuPackage = CpuPackage {
    name: "PicoRV32",
    requirement: "pythondata-cpu-picorv32==1.0.post218",
    inner: "verilog",
    file: "picorv32.v",
    sha256: "0836050971b3c6cdd28ac3b1e5719a67fb645161912bef1e472e63995ceb0622",
};

const ROCKET: CpuPackage = CpuPackage {
    name: "Rocket",
    requirement: "pythondata-cpu-rocket==0.0.post7146",
    inner: "verilog",
    file: "generated-src/freechips.rocketchip.system.LitexLinuxConfig.v",
    sha256: "6579abf9ab0b3dd21809d81cf3a8163bd8d962a3a00ff7933b90e840d7cd346b",
};

const CVA6: CpuPackage = CpuPackage {
    name: "CVA6",
    requirement: "pythondata-cpu-cva6==4.2.0.post435",
    inner: "system_verilog",
    file: "core/cva6.sv",
    sha256: "18059f2102d18e7c831930b144a07fee6f6013dc41fb367da34672f7171d3405",
};

/// The name of the package that is our own Verilog around some CPUs.
pub(super) const OWN: &str = "statsmod";

/// The folder of that Verilog, which is written the first time.
pub(super) fn own_folder() -> Result<PathBuf, ToolError> {
    static CVA6: Dir = include_dir!("$CARGO_MANIFEST_DIR/../integrations/cva6");
    let hash = CVA6.files().fold(Sha256::new(), |hash, file| hash.chain_update(file.contents())).finalize();
    let folder = cache_folder()?.join(format!("{OWN}-{}", hex::encode(&hash[..12])));
    std::fs::create_dir_all(folder.join("cva6")).map_err(while_trying("write to the cache"))?;
    for (file, path) in
        CVA6.files().map(|file| (file, folder.join("cva6").join(file.path()))).filter(|(_, it)| !it.exists())
    {
        files::write(&path, file.contents())?;
    }
    Ok(folder)
}

impl CpuPackage {
    /// The packages of the first release.
    #[doc(hidden)]
    pub const ALL: [&Self; 2] = [&VEXRISCV, &PICORV32];

    /// Every package.
    pub const KNOWN: &[&Self] = &[&VEXRISCV, &PICORV32, &IBEX, &CV32E40P, &ROCKET, &CVA6];

    fn cached_folder(&self) -> Result<PathBuf, ToolError> {
        Ok(cache_folder()?.join(self.requirement.replace("==", "-")))
    }

    fn is_in(&self, folder: &std::path::Path) -> bool {
        files::read(&folder.join(self.file), LARGEST_SOURCE)
            .is_ok_and(|bytes| hex::encode(Sha256::digest(bytes)) == self.sha256)
    }

    /// Whether it has been fetched.
    pub fn is_cached(&self) -> bool {
        self.cached_folder().is_ok_and(|folder| self.is_in(&folder))
    }

    /// The folder of its Verilog, which is fetched the first time.
    pub async fn folder(&self, observe: Observer<'_>) -> Result<PathBuf, ToolError> {
        let folder = self.cached_folder()?;
        if self.is_in(&folder) {
            return Ok(folder);
        }
        let _lock = super::cache::lock(&folder).await?;
        if !self.is_in(&folder) {
            observe(&format!("Fetching {} with pip", self.name));
            let target = tempfile::tempdir_in(cache_folder()?).map_err(while_trying("write to the cache"))?;
            let arguments =
                ["install", "--no-deps", "--no-compile", "--only-binary=:all:", "--target=.", self.requirement];
            Tool::PIP.run(target.path(), &arguments).await?;
            let fetched = target.path().join(format!("pythondata_cpu_{}/{}", self.name.to_lowercase(), self.inner));
            if !self.is_in(&fetched) {
                return Err(ToolError::Unsuitable(format!(
                    "{} does not have its pinned hash; check pip's index",
                    self.requirement
                )));
            }
            let _ = std::fs::remove_dir_all(&folder);
            std::fs::rename(fetched, &folder).map_err(while_trying("write to the cache"))?;
        }
        Ok(folder)
    }

    /// Its main file.
    pub async fn verilog(&self, observe: Observer<'_>) -> Result<Vec<u8>, ToolError> {
        Ok(files::read(&self.folder(observe).await?.join(self.file), LARGEST_SOURCE)?)
    }
}
