# The versions of requirements.txt. Snakemake itself stays outside, from pip.
channels: [conda-forge]
dependencies:
  - python=3.15
  - pip
  - pip:
      - arch==9.0.0
      - babel==2.19.0
      - charset-normalizer==3.5.3
      - filelock==4.7.0
      - jinja2==3.1.6
      - lxml==6.2.1
      - matplotlib==3.11.2
      - numpy==2.6.0
      - pandas==3.1.2
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - pyyaml==6.0.5
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - statsmodels==0.15.0
      - tabulate==0.10.0
      - tenacity==9.3.0
      - wrapt==2.5.2
      - xgboost==3.5.1
      - yfinance==1.9.0
