# The conda route, also for Windows. From this folder:
#   conda env create -f environment.yml && conda activate swarmlib
# conda supplies Python. The packages are the same pins that make uses, so the two routes cannot drift.
name: swarmlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - -r requirements.txt
      - -e .
