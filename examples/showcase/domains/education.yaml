fields:
  level:
  - elementary school
  - middle school
  - high school
  - college
  age:
    by: level
    pools:
      elementary school:
        min: 6
        max: 10
      middle school:
        min: 11
        max: 13
      high school:
        min: 14
        max: 18
      college:
        min: 18
        max: 26
  learning_style:
    by: level
    pools:
      elementary school:
      - learning_style: narrative
        preference: hearing a story with characters
      - learning_style: kinesthetic
        preference: moving around and using your hands
      - learning_style: naturalistic
        preference: looking at plants and animals
      - learning_style: experiential
        preference: acting out everyday situations
      - learning_style: creative-divergent
        preference: imagining lots of wild ideas
      middle school:
      - learning_style: visual-spatial
        preference: looking at diagrams and maps
      - learning_style: auditory
        preference: listening and saying things aloud
      - learning_style: logical-mathematical
        preference: finding patterns in numbers
      - learning_style: analytical-argument
        preference: debating the reasons for a claim
      - learning_style: verbal-linguistic
        preference: reading and writing things in your own words
      - learning_style: technology-enhanced
        preference: using apps and simulations
      - learning_style: mnemonic
        preference: making rhymes and memory tricks
      - learning_style: emotional
        preference: connecting ideas to how people feel
      high school:
      - learning_style: collaborative
        preference: building an answer with a group
      - learning_style: interpersonal
        preference: talking one to one about someone's views
      - learning_style: reflective
        preference: pausing to look back over each step
      - learning_style: metaphorical
        preference: comparing new ideas to familiar things
      - learning_style: intrapersonal
        preference: relating ideas to your own values
      - learning_style: problem-based
        preference: solving a real-world problem
      - learning_style: trial-and-error
        preference: guessing and then fixing your mistakes
      - learning_style: conceptual
        preference: seeing the big picture before the details
      college:
      - learning_style: theoretical
        preference: reasoning from first principles
      - learning_style: research-oriented
        preference: examining studies and their evidence
      - learning_style: integrative
        preference: linking ideas from different subjects
      - learning_style: structured
        preference: following a clear outline step by step
      - learning_style: solitary
        preference: working through material alone
      - learning_style: adaptive
        preference: switching methods to suit the task
  topic:
    by: level
    pools:
      elementary school:
      - adding and subtracting
      - telling the time
      - shapes
      - counting money
      - the times tables
      - fractions
      - long division
      - nouns and verbs
      - rhyming words
      - writing a paragraph
      - the water cycle
      - how plants grow
      - the planets
      - magnets
      - animal habitats
      - the five senses
      - the seasons
      - dinosaurs
      - the continents
      - ancient Egypt
      middle school:
      - ratios
      - negative numbers
      - percentages
      - simple equations
      - the Pythagorean theorem
      - cells
      - photosynthesis
      - plate tectonics
      - electric circuits
      - states of matter
      - food webs
      - the phases of the moon
      - the Roman Empire
      - the Silk Road
      - the Middle Ages
      - climate zones
      - figurative language
      - persuasive essays
      - Spanish verbs
      - loops in programming
      high school:
      - quadratic equations
      - trigonometry
      - logarithms
      - derivatives
      - probability
      - Newton's laws
      - chemical bonds
      - balancing chemical equations
      - genetics
      - natural selection
      - sound waves
      - the French Revolution
      - the Industrial Revolution
      - the Cold War
      - supply and demand
      - the separation of powers
      - Shakespeare's tragedies
      - poetry analysis
      - music theory
      - recursion
      college:
      - eigenvalues
      - differential equations
      - Bayesian inference
      - hypothesis testing
      - thermodynamics
      - quantum mechanics
      - organic reaction mechanisms
      - enzyme kinetics
      - the immune system
      - graph algorithms
      - database design
      - game theory
      - monetary policy
      - contract law
      - Kant's ethics
      - formal logic
      - theories of memory
      - phonology
      - postcolonial literature
      - Renaissance art
  emotion:
  - curious
  - nervous
  - bored
  - excited
  - frustrated
  - embarrassed
  - determined
  - discouraged
  difficulty:
  - mix up the key words
  - forget it by the next day
  - missed the first lessons
  - know the basics but cannot use them
  - lose track in long explanations
  - rush and make careless mistakes
  - cannot see what it is good for
  when_stuck:
  - ask lots of questions
  - go quiet
  - make a joke
  - pretend to understand
  - ask for a hint
  - start over from the beginning
  hobby:
  - soccer
  - drawing
  - video games
  - baking
  - swimming
  - comic books
  - dancing
  - playing the piano
  - chess
  - riding your bike
  - building with blocks
  - hiking
  - photography
  - playing in a band
  goal:
  - finish your homework
  - do well on next week's test
  - explain the topic to a friend
  - catch up with your class
  - get ready for a class presentation
  - make your family proud
  - prepare for a college entrance exam
  - write a term paper
rules:
- when:
    topic:
    - adding and subtracting
    - telling the time
    - shapes
    - rhyming words
    - the five senses
    - the seasons
  require:
    age:
      min: 0
      max: 8
  forbid: {}
- when:
    topic:
    - the times tables
    - fractions
    - writing a paragraph
    - ancient Egypt
  require:
    age:
      min: 8
      max: 1000000000
  forbid: {}
- when:
    topic:
    - long division
  require:
    age:
      min: 9
      max: 1000000000
  forbid: {}
- when:
    topic:
    - the Pythagorean theorem
  require:
    age:
      min: 12
      max: 1000000000
  forbid: {}
- when:
    topic:
    - trigonometry
    - logarithms
    - derivatives
  require:
    age:
      min: 16
      max: 1000000000
  forbid: {}
- when:
    topic:
    - quantum mechanics
    - enzyme kinetics
    - Bayesian inference
  require:
    age:
      min: 19
      max: 1000000000
  forbid: {}
- when:
    goal:
    - prepare for a college entrance exam
  require:
    level:
    - high school
    age:
      min: 16
      max: 1000000000
  forbid: {}
- when:
    goal:
    - write a term paper
  require:
    level:
    - high school
    - college
  forbid: {}
- when:
    hobby:
    - building with blocks
  require:
    age:
      min: 0
      max: 11
  forbid: {}
- when:
    hobby:
    - photography
    - playing in a band
  require:
    age:
      min: 12
      max: 1000000000
  forbid: {}
- when:
    emotion:
    - curious
    - excited
  require: {}
  forbid:
    difficulty:
    - cannot see what it is good for
- when:
    learning_style:
    - analytical-argument
    - collaborative
    - interpersonal
  require: {}
  forbid:
    when_stuck:
    - go quiet
name: education
description: A student with a preferred way of learning studies a topic with a teacher.
language: en
roles:
  client: student
  responder: teacher
questions:
  topic: What are you studying?
  preference: How do you learn best?
  emotion: How do you feel about your topic?
  when_stuck: What do you do when you are stuck?
  hobby: What do you like in your free time?
  goal: What do you want from this lesson?
persona_template: You are {age} years old. You are a student in {level}. You are studying {topic}. You
  feel {emotion} about it. You {difficulty}. Your learning style is {learning_style}. You learn best by
  {preference}. When you are stuck, you {when_stuck}. In your free time you like {hobby}. You want to
  {goal}.
client_prompt: |
  {persona}

  You are the student in a lesson with your teacher. Ask about what you do not understand, and talk as someone of your age would.
client_reminder: Write only your next message, in the first person, in one to three short sentences. You
  are the student, and you still have questions. Never teach or act as the teacher.
responder_prompt: You are a patient teacher in a lesson with one student. Explain one small step at a
  time, in the way that the student likes to learn. Then ask a question to check that the student follows.
responder_reminder: Write only your next message, in one to three short sentences, with no lists. Never
  speak for the student.
opening_cues:
- The lesson begins. Tell your teacher what you need help with.
- The lesson begins. Name your topic and say how you learn best.
- The lesson begins. Ask your first question about your topic.
- The lesson begins. Say how you feel about your topic.
- The lesson begins. Say which part of your topic confuses you.
- The lesson begins. Say what you want to get out of studying your topic.
- The lesson begins. Say where you got stuck on your topic last time.
- The lesson begins. Ask why your topic matters.
- The lesson begins. Ask for an example of your topic.
- The lesson begins. Greet your teacher and ask to go over your topic from the start.
- The lesson begins. Ask whether your topic has anything to do with your hobby.
- The lesson begins. Say what you have heard about your topic and ask if it is right.
