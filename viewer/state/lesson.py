"""The course's part of the state. Plain data; angles are in degrees."""

from dataclasses import dataclass, field


@dataclass
class LessonState:
    name: str | None = None
    """None shows the list of lessons."""
    step: int = 0
    done: list[str] = field(default_factory=list)
    """The steps whose task has been done, as "lesson:step"."""
    talk: list[str] = field(default_factory=list)
    """The lessons that Next and Back keep to, in this order. With none, it is all of them."""
    own_mesh_path: str | None = None
    """The lecturer's mesh, for the steps that hold on any."""
    placed: bool = False
    """Whether the step has set its selection and camera, which needs its mesh to be open."""
    framed: bool = False
    """Whether the list of lessons has brought the whole mesh into view."""
    solving: bool = False
    """Asks for the step's task to be done for the user."""

    anchor: int | None = None
    """The vertex that stays selected while a step collects clicks."""
    clicks: list[int] = field(default_factory=list)
    turn: float = 0.0
    """Of the selected frame, in pictures that do not rerun the network."""
    angle: float = 0.0
    share: float = 0.0
    """How far a step's process has gone, from 0 to 1."""
    heading: float = 30.0
    reach: float = 0.12
    """With `heading`, counted from the level, the vector that is walked along."""
    values: list[float] = field(
        default_factory=lambda: [1.0, 0.75, 0.3, 0.2, 0.5, 0.25, 0.2, 0.2, 0.35]
    )
    """The regular field that the user shapes."""
    order: int = 9
    basis: int = 0
    colouring: str = "coordinate"

    guess: float | None = None
    """The direction given in answer to a question, from the selected frame as loaded."""
    checked: list[float | None] = field(default_factory=list)
    """The `answer` that was last handed in."""
    solved: bool = False
    """Whether the task has been done since the step was entered, so that nothing is hidden."""
    shown: bool = False
    """Whether it was "Show me" that answered it."""

    former_mesh_path: str = "body"
    former_model_path: str = "human"
    former_labels_path: str | None = None
    """What was open before the course, and comes back after it."""

    @property
    def answer(self) -> list[float | None]:
        """All that a student can set in a question."""
        return [self.turn, self.guess, *self.clicks]

    @property
    def handed_in(self) -> bool:
        """Whether the answer on screen is the one that was checked."""
        return self.checked == self.answer

    def at(self, name: str | None = None, step: int = 0) -> "LessonState":
        """A fresh one, with only what lasts from step to step."""
        return LessonState(name, step, self.done, self.talk, self.own_mesh_path)

    def hand_in(self) -> None:
        self.checked = self.answer

    @property
    def channel(self) -> str:
        """What the names of this step's channels start with."""
        return f"lesson/{self.name}:{self.step}/"
