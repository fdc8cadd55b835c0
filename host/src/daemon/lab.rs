//! What users can do in the lab, apart from how it travels. Any of it may block.

use super::rejection::Rejection;
use super::store::Incoming;
use super::wire::{Role, Run, RunId, RunState, Submission, Upload, WaveformFiles};
use super::worker::Worker;
use super::{Config, Limits, Store, Token, command, job};
use crate::link::Endpoint;
use crate::program::{Placement, Program, Symbols, names_in};
use crate::request::Request;
use crate::schedule::Forecast;
use crate::toolchain::{Pick, ToolError, design_for, read_design};
use crate::wave::Waveform;
use statsmod_spec::{Address, Description, Design};
use std::collections::HashSet;
use std::sync::Arc;
use tokio::sync::{Notify, Semaphore};

/// Each pattern or range takes a walk over all the symbols, where a plain name takes none.
const MOST_PATTERNS: usize = 1000;
const MOST_SYMBOL_FILES: usize = 16;
const MOST_SOURCES: usize = 1000;
const LONGEST_NAME: usize = 200;

pub(super) struct Lab {
    pub store: Store,
    pub limits: Limits,
    pub workers: Vec<Arc<Worker>>,
    /// A run has ended.
    pub ended: Notify,
    /// Whatever reads a whole program or profile takes its turn.
    pub workroom: Arc<Semaphore>,
    /// Lighter work has a few threads.
    pub desks: Arc<Semaphore>,
    /// Only a few large requests and answers may be on their way at once.
    pub doorway: Arc<Semaphore>,
}

/// A run's name without the spaces around it, or `None` if that leaves nothing.
fn tidy(name: Option<&str>) -> Result<Option<String>, Rejection> {
    let name = name.map(str::trim).filter(|name| !name.is_empty());
    if name.is_some_and(|name| name.chars().count() > LONGEST_NAME || name.contains(char::is_control)) {
        return Err(Rejection::unfit(format!("a run's name is one line of at most {LONGEST_NAME} characters")));
    }
    Ok(name.map(String::from))
}

fn check_patterns(request: &Request, program: &Program) -> Result<(), Rejection> {
    let Request { functions, follow, ranges, events, metrics, .. } = request;
    // A name that is given again counts as a pattern.
    let mut plain: HashSet<&String> = program.functions().iter().map(|function| &function.name).collect();
    let patterns = functions.iter().chain(follow).filter(|name| !plain.remove(name)).flat_map(|it| names_in(it));
    if patterns.count() + ranges.len() + events.len() + metrics.len() > MOST_PATTERNS {
        return Err(Rejection::unfit(format!("a run has at most {MOST_PATTERNS} patterns, ranges and events")));
    }
    Ok(())
}

impl Lab {
    pub fn new(config: Config, store: Store) -> Self {
        let workers = config.boards.into_iter().map(|board| Arc::new(Worker::new(board))).collect();
        let [workroom, desks, doorway] = [1, 4, 8].map(|places| Arc::new(Semaphore::new(places)));
        Self { store, limits: config.limits, workers, ended: Notify::new(), workroom, desks, doorway }
    }

    /// The board with this name, or the first.
    pub fn worker(&self, name: Option<&str>) -> Result<&Worker, Rejection> {
        let found = self.workers.iter().find(|it| name.is_none_or(|name| it.config.name.eq_ignore_ascii_case(name)));
        found.map(Arc::as_ref).ok_or_else(|| {
            let names: Vec<&str> = self.workers.iter().map(|worker| worker.config.name.as_str()).collect();
            Rejection::unfit(format!(
                "the lab has no board `{}`; it has {}",
                name.unwrap_or_default(),
                names.join(", ")
            ))
        })
    }

    /// What the run's board will say of itself, if that is known.
    pub fn description(&self, request: &Submission) -> Result<Option<Description>, Rejection> {
        let worker = self.worker(request.board.as_deref())?;
        let Some(files) = &request.waveform else {
            return Ok(worker.status().description.clone().filter(|_| request.bitfile.is_none()));
        };
        if worker.config.device != Endpoint::Sim {
            let name = &worker.config.name;
            return Err(Rejection::unfit(format!(
                "the board `{name}` is a real one; send a waveform to a simulated board"
            )));
        }
        Ok(Some(self.waveform(files)?.description().clone()))
    }

    /// The board for `program`, if the run is for a simulator that has no design of its own.
    pub fn pick(&self, request: &Submission, program: &Program) -> Result<Option<Pick>, Rejection> {
        let board = &self.worker(request.board.as_deref())?.config;
        let is_free = board.device == Endpoint::Sim && board.design.is_none() && request.waveform.is_none();
        Ok(is_free.then(|| design_for(program)).transpose()?)
    }

    pub fn waveform(&self, files: &WaveformFiles) -> Result<Waveform, Rejection> {
        let read_design = |id: &String| {
            let upload = self.store.upload(id)?;
            let (path, name) = (self.store.upload_path(&upload), upload.name);
            let by_name =
                |error: ToolError| Rejection::unfit(error.to_string().replace(&*path.to_string_lossy(), &name));
            Ok::<_, Rejection>(Design { path: name.clone().into(), ..read_design(&path).map_err(by_name)? })
        };
        let (upload, design) = (self.store.upload(&files.file)?, files.design.as_ref().map(read_design).transpose()?);
        Ok(Waveform::open_as(&upload.name, &self.store.upload_path(&upload), design.as_ref(), files.scope.as_deref())?)
    }

    pub fn check_room(&self, more: u64) -> Result<(), Rejection> {
        Ok(self.store.check_room(more, self.limits.storage_mib.get())?)
    }

    /// Begins an upload. A browser or a script may send a whole path, of which the last part is the name.
    pub fn receive(&self, name: &str) -> Result<Incoming, Rejection> {
        let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
        if !(1..=255).contains(&name.len()) || name.contains(char::is_control) {
            return Err(Rejection::unfit("a file's name is 1 to 255 bytes, with no control characters"));
        }
        Ok(self.store.receive(name)?)
    }

    pub fn keep(&self, incoming: Incoming) -> Result<Upload, Rejection> {
        self.check_room(incoming.bytes)?;
        Ok(self.store.keep(incoming)?)
    }

    pub fn program(&self, request: &Submission, board: Option<&Description>) -> Result<Program, Rejection> {
        let source = self.store.read_upload(&request.program)?;
        if request.symbol_files().count() > MOST_SYMBOL_FILES {
            return Err(Rejection::unfit(format!("a run has at most {MOST_SYMBOL_FILES} files of symbols")));
        }
        let read = |id: &str| Ok(Symbols::parse(&self.store.read_upload(id)?)?);
        let symbols = request.symbol_files().map(read).collect::<Result<_, Rejection>>()?;
        let [load_address, entry] = [request.load_address, request.entry].map(|at| at.map(|at| Address(at.into())));
        let placement = Placement { isa: request.isa, load_address, entry, board: board.cloned() };
        let mut program = Program::assemble_all(&source, symbols, &placement)?;
        drop(source);
        if let Some(place) = &request.entry_name {
            program = program.starting_at(place)?;
        }
        if let Some(id) = &request.boot {
            let system = self.store.read_upload(id)?;
            program = program.booted_by(Program::parse(&system.name, &system.bytes)?);
        }
        if let Some(id) = &request.kernel {
            program = program.with_kernel(&Symbols::parse(&self.store.read_upload(id)?)?)?;
        }
        if request.hart_programs.len() >= *statsmod_spec::design::limits::HARTS.end() {
            return Err(Rejection::unfit("a run has programs for at most 8 harts"));
        }
        for (hart, id) in &request.hart_programs {
            let own = self.store.read_upload(id)?;
            program = program.with_hart(*hart, Program::parse(&own.name, &own.bytes)?)?;
        }
        Ok(program)
    }

    /// Refuses a run that is sure to fail. Gives no forecast if the board's design is not known yet.
    pub fn forecast(&self, request: &Submission) -> Result<Option<Forecast>, Rejection> {
        if request.sources.len() > MOST_SOURCES {
            return Err(Rejection::unfit(format!("a run has at most {MOST_SOURCES} source files")));
        }
        request.uploads().try_for_each(|id| self.store.upload(id).map(drop))?;
        if let Some(bitfile) = &request.bitfile {
            let board = &self.worker(request.board.as_deref())?.config;
            if board.loader.is_none() {
                return Err(Rejection::unfit(format!("the board `{}` takes no bitfile; leave it out", board.name)));
            }
            job::bitfile_ending(&self.store.upload(bitfile)?).map_err(Rejection::unfit)?;
        }
        let board = self.description(request)?;
        let program = self.program(request, board.as_ref())?;
        check_patterns(&request.options, &program)?;
        match self.pick(request, &program)?.map(|pick| pick.design.description()).or(board) {
            Some(board) => Ok(Some(request.options.forecast(&board, &program)?)),
            None => Ok(request.options.check_names(&program).map(|()| None)?),
        }
    }

    /// The refusals that need no look at the run itself.
    pub fn check_capacity(&self, board: Option<&str>) -> Result<(), Rejection> {
        self.store.check_queue(&self.worker(board)?.config.name, self.limits.queue.get())?;
        self.check_room(1)
    }

    pub fn submit(&self, token: &Token, request: Submission) -> Result<Run, Rejection> {
        let user = &token.name;
        if request.bitfile.is_some() && token.role < Role::Loader {
            return Err(Rejection::forbidden("load a bitfile", "loader"));
        }
        let worker = self.worker(request.board.as_deref())?;
        self.check_capacity(request.board.as_deref())?;
        self.forecast(&request)?;
        let request =
            Submission { board: Some(worker.config.name.clone()), name: tidy(request.name.as_deref())?, ..request };
        let id = self.store.enqueue(&worker.config.name, user, &request, self.limits.queue.get())?;
        tracing::info!(run = id.0, board = worker.config.name, user, "a run was queued");
        worker.wake.notify_one();
        self.run(id)
    }

    pub fn run(&self, id: RunId) -> Result<Run, Rejection> {
        let request = self.store.request(id)?;
        let command = command::whole(&request, |id| self.store.upload(id).map(|it| it.name).unwrap_or_default());
        Ok(Run { request: Some(request), command: Some(command), ..self.with_news(self.store.run(id)?) })
    }

    /// The run, if `token` may change it.
    fn own_run(&self, token: &Token, id: RunId) -> Result<Run, Rejection> {
        let run = self.store.run(id)?;
        if run.user != token.name && token.role < Role::Admin {
            return Err(Rejection::forbidden(&format!("change a run of {}'s", run.user), "admin"));
        }
        Ok(run)
    }

    pub fn rename(&self, token: &Token, id: RunId, name: Option<&str>) -> Result<(), Rejection> {
        Ok(self.store.rename(self.own_run(token, id)?.id, tidy(name)?.as_deref())?)
    }

    pub fn delete(&self, token: &Token, id: RunId) -> Result<(), Rejection> {
        Ok(self.store.delete(self.own_run(token, id)?.id)?)
    }

    /// Adds what only its board knows.
    pub fn with_news(&self, mut run: Run) -> Run {
        let status = self.worker(Some(&run.board)).map(Worker::status);
        match (run.state, status) {
            (RunState::Queued, Ok(status)) => run.waiting = status.problem.clone(),
            (RunState::Queued, Err(gone)) => run.waiting = Some(gone.to_string()),
            (RunState::Running, Ok(status)) => {
                if let Some(current) = status.current.as_ref().filter(|current| current.id == run.id) {
                    (run.progress, run.warnings) = (Some(current.progress()), current.warnings.clone());
                }
            }
            _ => {}
        }
        run
    }

    /// A run that has ended stays as it is.
    pub fn cancel(&self, token: &Token, id: RunId) -> Result<(), Rejection> {
        let (board, why) = (self.own_run(token, id)?.board, format!("cancelled by {}", token.name));
        let mut status = self.worker(Some(&board)).ok().map(Worker::status);
        match status.as_mut().and_then(|status| status.current.as_mut()).filter(|current| current.id == id) {
            Some(current) => current.stop(RunState::Cancelled, why),
            None if self.store.withdraw(id, &why)? => self.ended.notify_waiters(),
            None => {}
        }
        Ok(())
    }
}
