# conda env create -f envs/environment.yaml && conda activate amscluster && pip install .
name: amscluster
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - certifi
  - cloudpickle
  - feedparser
  - filelock
  - jieba
  - jinja2
  - jmespath
  - llvmlite
  - loky
  - matplotlib-base
  - numba>=0.62,<0.69
  - numpy
  - openpyxl
  - pillow
  - platformdirs
  - pyarrow
  - pydantic
  - python-xxhash
  - pyyaml
  - rich
  - scikit-learn
  - scipy
  - threadpoolctl
  # conda-forge lacks these, or has only older releases.
  - pip:
      - chardet>=7.8,<8
      - chompjs>=1.4
      - fastwarc>=2.1,<3
      - opencc>=1.3.1
      - pylopdf-fonts-zh-cn==0.1.1
      - python-calamine>=0.12
      - rjieba>=0.2.2,<0.3
      - scrapy>=2.20
      - snakemake[reports]>=9.27,<10
      - stopwordsiso>=0.7
      - turbohtml>=1.16.5,<1.17
      - xlsxwriter>=3.3.8
