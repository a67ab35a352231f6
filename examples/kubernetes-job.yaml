# Four pods that form one MPI job, with no launcher and no shared volume. The image needs JDK 25, jbtl's archive in
# /opt/jbtl, and your program. This file has not been run on a real cluster.
#
#   kubectl create secret generic ranks --from-literal=secret="$(openssl rand -hex 16)"
#   kubectl apply -f kubernetes-job.yaml
apiVersion: v1
kind: Service
metadata:
  name: ranks
spec:
  # This gives each pod a name, such as ranks-0.ranks.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    job-name: ranks
---
apiVersion: batch/v1
kind: Job
metadata:
  name: ranks
spec:
  # jbtl takes each pod's index as its rank.
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A rank cannot join a job that has begun.
  backoffLimit: 0
  template:
    spec:
      subdomain: ranks
      restartPolicy: Never
      containers:
        - name: rank
          image: your-image
          command: [/opt/jbtl/bin/jbtl, rank, /opt/jbtl/examples/MpjPi.java]
          env:
            - name: JBTL_ROOT
              value: ranks-0.ranks:29500
            - name: JBTL_SIZE
              value: "4"
            - name: JBTL_SECRET
              valueFrom:
                secretKeyRef:
                  name: ranks
                  key: secret
            # A pod may have to wait for a node, and for its image.
            - name: JBTL_MCA_btl_base_open_timeout
              value: 15min
